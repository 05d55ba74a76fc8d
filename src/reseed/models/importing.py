"""`reseed import`: clusters that were made elsewhere, as runs of a study."""

import re
import time
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from os import PathLike
from pathlib import Path

import numpy as np

from reseed import collecting, metrics
from reseed.cache import digest
from reseed.cohorts import choose as choose_cohort
from reseed.cohorts import cohorts_of
from reseed.data.labels import LabelSheet, are_absent
from reseed.data.names import choose
from reseed.data.readers import DataFile
from reseed.data.table import listing
from reseed.errors import ReseedError
from reseed.methods.settings import MAX_CLUSTERS
from reseed.outputs import ClusterNames
from reseed.records import DataRecord, RunIdentity, RunResult
from reseed.tracking import Store

WHOLE_NUMBER = re.compile(r"(-?\d+)\.0*")  # as pandas writes a column that has gaps


def import_clusters(
    file: str | Path,
    columns: str | Sequence[str] = (),
    *,
    name: str | None = None,
    method: str = "imported",
    replicates: bool = False,
    data: str | None = None,
) -> list[str]:
    """Log columns of clusters as runs of an experiment. Returns a line about each.

    Parameters
    ----------
    file
        A table with the study's sample ids, or an .h5ad with the columns in `obs`.
    columns
        A name or several, in which `*` stands for any text. By default the only one beside the ids.
    name
        The experiment, by default the only one.
    method
        What the tables call the tool that made them.
    replicates
        Whether the columns are seeds of one configuration, and not a configuration each.
    data
        Which data set, if the experiment has several.

    Examples
    --------
    >>> reseed.import_clusters("seurat.csv", "RNA_snn_res.*", method="seurat")  # doctest: +SKIP
    """
    if not re.fullmatch(r"[\w.+-]{1,40}", method):
        raise ReseedError(f"method={method!r} must be one short word, such as seurat.")
    if not isinstance(file, str | PathLike):
        raise ReseedError(
            "The first argument is a file's name. Save the table first, with its ids."
        )
    store = Store()
    experiment = store.experiment(collecting.experiment_name(store, name))
    (source,) = collecting.sources_of([experiment])
    cohort = choose_cohort(cohorts_of([experiment], [source]), data)
    record, wanted = cohort.data, [columns] if isinstance(columns, str) else columns
    found = dict(_read(DataFile(Path(file).expanduser()), wanted, record))
    stored = {run.identity.key for run in source.runs}

    lines = []
    for group in [list(found)] if replicates else [[column] for column in found]:
        title = group[0] if len(group) == 1 else f"{group[0]}..{group[-1]}"
        config = "column=" + re.sub(r"\s+", "_", title)
        contents = [array for column in group for array in found[column]]
        setups = {digest(key, method, config, *contents): key for key in cohort.representations}
        # No preprocessing bears on these clusters, so those under an earlier one will do.
        setup = max(reversed(setups), key=lambda setup: digest(setup, 0) in stored)
        for seed, column in enumerate(group):
            partition, names = found[column]
            own = setups[setup], method, config, seed, False
            identity = RunIdentity(digest(setup, seed), setup, *own)
            if identity.key not in stored:
                experiment.log_run(identity, _result(method, column, partition, names, record))
            lines.append(f"{identity.configuration}: {_summary(column, partition)}")
    return lines


def _read(
    file: DataFile, wanted: Sequence[str], record: DataRecord
) -> Iterator[tuple[str, tuple[np.ndarray, np.ndarray]]]:
    sheet = LabelSheet(record.ids, file.rows(), next(iter(wanted), None), file.path.name)
    others = {name: i for i, name in enumerate(sheet.header) if i != sheet.key}
    if not wanted and len(others) != 1:
        raise ReseedError(
            f"Name the clusters with columns=A,B. There are {listing([*others], 30)}."
        )
    for pattern in wanted or others:
        like = [] if pattern in others else [n for n in others if fnmatchcase(n, pattern)]
        for name in like or [pattern]:
            index = choose(sheet.header, name, "column", f"columns= in {file.path.name}")
            yield sheet.header[index], _encoded(name, sheet.column(index))


def _encoded(column: str, cells: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A partition, and the name of each cluster."""
    typed, places = np.unique(np.where(are_absent(cells), "", cells), return_inverse=True)
    tidy = [
        match[1] if (match := WHOLE_NUMBER.fullmatch(cell)) else cell for cell in typed.tolist()
    ]
    codes = {"": metrics.LEFT_OUT, "-1": metrics.NOISE}
    names = sorted(set(tidy) - codes.keys(), key=lambda name: (name.isdecimal() * len(name), name))
    measured = any(re.fullmatch(r"-?\d*\.\d{4,}(e.*)?", name) for name in names)
    if not names or measured or len(names) > min(MAX_CLUSTERS, 0.9 * len(cells)):
        raise ReseedError(
            f"The column {column!r} holds no clusters: it has {len(names):,} values "
            f"({listing(names, 3)}) for {len(cells):,} samples. Choose another with columns=."
        )
    codes |= {name: code for code, name in enumerate(names)}
    return np.array([codes[name] for name in tidy], np.int32)[places], np.array(names)


def _result(
    method: str, column: str, partition: np.ndarray, names: np.ndarray, record: DataRecord
) -> RunResult:
    params = {"method": method, "column": column}
    params |= {"data": record.name, "data.fingerprint": record.representation}
    scores = metrics.run_scores(partition, record.labels, record.classes)
    result = RunResult(time.time(), params, {}, "imported", scores)
    result.assignments, result.outputs = partition, (ClusterNames(names),)
    if absent := np.count_nonzero(partition == metrics.LEFT_OUT):
        result.warnings = [f"It has no cluster for {absent:,} samples, and is scored without them."]
    return result


def _summary(column: str, partition: np.ndarray) -> str:
    seen = np.count_nonzero(partition != metrics.LEFT_OUT)
    clusters = metrics.count_clusters(partition)
    return f"{column!r} has {clusters:,} clusters, of {seen:,} of the {len(partition):,} samples."
