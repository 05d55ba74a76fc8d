"""A folder as one cohort: FCS files, 10x matrices, or a file of counts for each sample."""

import re
import zlib
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np
from scipy import sparse

from reseed.data.labels import label_by_annotation
from reseed.data.layout.cells import NUMERIC
from reseed.data.layout.roles import words
from reseed.data.layout.sample_columns import STAR_COLUMNS
from reseed.data.names import ANY, common_end
from reseed.data.options import Options
from reseed.data.readers.file import DataFile
from reseed.data.readers.formats import READERS, ending, uncompressed
from reseed.data.readers.text import lines
from reseed.data.table import Table, listing, require_room, with_repeats_counted
from reseed.errors import ReseedError, Unclear

OF_MANY_SAMPLES = (".fcs", ".mtx", ".h5")
NO_SAMPLE = re.compile(r"readme|manifest|annotations|metadata|sample.?sheet", re.IGNORECASE)
RAW_MATRIX = re.compile(r"raw_(feature|gene)_bc_matri")
COUNTS = {"count", "counts", "reads", "unstranded"}
RESCALED = {"tpm", "fpkm", "million", "normalized"}
FIRST_LINES = 30


def members(folder: DataFile) -> list[DataFile]:
    """Logs and summaries lie beside the data, so of text files only the bulkiest kind is taken."""
    by_kind = defaultdict(list)
    for path in folder.parts:
        if ending(path) in OF_MANY_SAMPLES or _lists_values(path):
            by_kind[READERS.get(ending(path), ending(path))].append(path)
    if not by_kind:
        raise ReseedError(
            "It has no 10x matrix, no FCS files and no file of counts for each sample. Set "
            "data.path to one file."
        )
    kinds = [kind for kind in ("fcs", "tenx") if kind in by_kind][:1]
    # kallisto writes an .h5 beside each table.
    kinds = kinds or [kind for kind in by_kind if kind != "cell_ranger"] or ["cell_ranger"]
    paths = max(map(by_kind.__getitem__, kinds), key=lambda own: sum(p.stat().st_size for p in own))
    # Cell Ranger writes each matrix twice, and the raw one has the empty droplets too.
    cells = [path for path in paths if not RAW_MATRIX.search(str(path.relative_to(folder.folder)))]
    return [DataFile(path) for path in cells or paths]


def read(folder: DataFile, options: Options) -> Table:
    if len(files := members(folder)) == 1:
        table = files[0].read(options)
        table.notes.insert(
            0, f"The folder's one table is read: {files[0].path.relative_to(folder.folder)}."
        )
        return table
    names = _sample_names([file.path.relative_to(folder.folder) for file in files])
    if has_many := ending(files[0].path) in OF_MANY_SAMPLES:
        own = Options(selection=options.selection, compensate=options.compensate)
        tables = [file.read(own) for file in files]
    else:
        with ThreadPoolExecutor(2) as threads:
            tables = list(threads.map(partial(_one_sample, options=options), files))
    _require_one_kind(folder, files, tables)
    table = _stacked(tables, keep_all=not has_many)
    sources = np.repeat(np.array(names, object), [len(own.ids) for own in tables])
    if has_many:
        table.ids = np.char.add(np.char.add(sources.astype(str), "_"), table.ids)
        table.annotations["file"] = sources
    else:
        table.ids = sources.astype(str)
    table.notes[:0] = [
        f"{len(files):,} files are read as one: {listing(names, 4)}.",
        *tables[0].notes,
    ]
    used = {part for file in files for part in file.parts}
    if unused := dict.fromkeys(path.name for path in folder.parts if path not in used):
        table.notes.append(f"Other files are passed over: {listing(list(unused))}.")
    label_by_annotation(table, options.label, "annotation")
    return table


def _lists_values(path: Path) -> bool:
    """Whether its lines each start with a name of their own, and have a number."""
    if READERS.get(ending(path), "text") != "text" or NO_SAMPLE.match(path.name):
        return False
    try:
        with lines(DataFile(path)) as text:
            rows = [re.split(r"[\t,;]", line.strip()) for line in islice(text, FIRST_LINES)]
    except ReseedError:  # it is not text
        return False
    except (OSError, EOFError, zlib.error):
        rows = []
    if not rows:  # it may be a sample that failed, which must not vanish unremarked
        return ending(path) in READERS or ending(path) in (".sf", ".results", ".counts")
    rows = [row for row in rows[len(rows) // 2 :] if row != [""]]
    listed = sum(any(map(NUMERIC.fullmatch, row[1:])) and '":' not in row[0] for row in rows)
    return 2 * len({row[0] for row in rows}) > len(rows) > 1 and 2 * listed > len(rows)


def _one_sample(file: DataFile, options: Options) -> Table:
    selection = replace(options.selection, columns=options.selection.columns or (ANY,))
    table = file.read(Options(transpose=True, header=options.header, selection=selection))
    kinds = table.ids.tolist()
    counted = [own for own in kinds if COUNTS & {*words(own)} and not RESCALED & {*words(own)}]
    if len(kinds) > 1 and len(counted) != 1 and kinds != STAR_COLUMNS:
        raise Unclear(
            f"{file.path.name} has several columns of values. If it is a whole cohort, set "
            "data.path to it. If each file is one sample, say which column to use.",
            {f"the values are in {own!r}": {"columns": [own]} for own in kinds[:4]},
        )
    kind = (counted or kinds)[0]
    table.keep(samples=table.ids == kind)
    table.notes = []  # they are about this file's layout
    if len(kinds) > 1:
        others = listing([own for own in kinds if own != kind])
        table.notes.append(
            f"Values come from the column {kind!r}. data.columns can choose {others}."
        )
    return table


def _sample_names(paths: list[Path]) -> list[str]:
    """The folders' names, if each file has its own. Else the files', without what all end in."""
    folders = [path.parts[0] for path in paths]
    if all(len(path.parts) > 1 for path in paths) and len(set(folders)) == len(paths):
        return folders
    names = [uncompressed(path).name for path in paths]
    names = names if len(set(names)) == len(names) else [*map(str, paths)]
    shared = common_end(names)
    end = re.search(r"([._-]?(counts?|htseq|matrix|ReadsPerGene|filtered)|\.[^\W\d]).*", shared)
    return [name.removesuffix(end[0]) or name for name in names] if end else names


def _require_one_kind(folder: DataFile, files: list[DataFile], tables: list[Table]) -> None:
    first = set(tables[0].features.tolist())
    for file, table in zip(files, tables, strict=True):
        if 5 * len(first.intersection(table.features.tolist())) < min(
            len(first), len(table.features)
        ):
            example = folder.folder / files[0].path.relative_to(folder.folder)
            raise ReseedError(
                f"{files[0].path.name} and {file.path.name} list different features. Choose one "
                f"kind of file with a pattern: in data.path={example}, put * for the sample's name."
            )


def _stacked(tables: list[Table], keep_all: bool) -> Table:
    """With all the features, which are missing where a file lacks them, or only the shared ones."""
    first, notes = tables[0].features, []
    if all(np.array_equal(own.features, first) for own in tables):
        features, parts = first, [own.values for own in tables]
    else:
        keys = [with_repeats_counted(own.features) for own in tables]
        every = list(dict.fromkeys(key for own in keys for key in own))
        shared = set(every).intersection(*keys)
        kept = every if keep_all else [key for key in every if key in shared]
        features = np.array([name for name, _ in kept])
        parts = [_reordered(table, own, kept) for table, own in zip(tables, keys, strict=True)]
        if rare := [key[0] for key in every if key not in shared]:
            fate = "are missing from the others" if keep_all else "are left out"
            notes.append(f"Features that only some files have {fate}: {listing(rare)}.")
    ids = np.concatenate([own.ids for own in tables])
    if tables[0].is_sparse:
        return Table(sparse.vstack(parts, "csr"), ids, features, notes=notes)
    require_room((len(ids), len(features)), 8)
    return Table(np.concatenate(parts), ids, features, notes=notes)


def _reordered(
    table: Table, own: list[tuple[str, int]], wanted: list[tuple[str, int]]
) -> np.ndarray:
    places = {key: place for place, key in enumerate(own)}
    columns = np.array([places.get(key, -1) for key in wanted])
    taken = table.columns(columns)
    return np.where(columns < 0, np.nan, taken) if (columns < 0).any() else taken
