"""`reseed export`: a configuration's clusters as a table, and its model."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from reseed import collecting
from reseed.data.recall import DataIsGone
from reseed.files import file_name
from reseed.geometry.device import require_device_name
from reseed.models.modelling import TooFewSamples, fit_model
from reseed.models.sample_tables import annotate, require_known_ending, write_samples
from reseed.report.artefacts import checks
from reseed.report.findings import reminders
from reseed.result import Configuration, choosing, cluster_tables
from reseed.tracking import Store


@dataclass(frozen=True)
class Export:
    """What `export` wrote."""

    configuration: str
    clusters: pd.DataFrame  # a row per sample
    path: Path | None  # None if the columns went into an AnnData object
    model: Path | None
    notes: list[str]


def export(
    name: str | None = None,
    config: str | None = None,
    *,
    out: Any = None,
    model: str | Path | bool = True,
    data: str | None = None,
    data_path: str | None = None,
    prefix: str = "reseed",
    overwrite: bool = False,
    keep_samples: bool = False,
    device: str = "auto",
) -> Export:
    """Write the clusters of a configuration's typical run, and the model that places new samples.

    Parameters
    ----------
    name
        The experiment, by default the only one.
    config
        A title such as `"kmeans k=7"`, or a recommendation: `"answer"` (the default),
        `"reproducible"`, `"rare"`, `"map"` or `"count"`.
    out
        A .csv or .h5ad file, by default in `exports/`; or an AnnData object, whose `obs` is filled.
    model
        The model's file. By default it goes to `exports/`, and with `False` none is made.
    data
        Which data set, by its name, if the experiment has several; or earlier values, by date.
    data_path
        The study's file, if it has moved. Only the model needs it.
    prefix
        The start of the columns' names in `obs`.
    overwrite
        Whether files and columns that exist with other contents may be replaced.
    keep_samples
        Whether the model may hold single samples' values, so as to place them exactly as the run
        did. By default it holds only summaries of five samples or more.
    device
        `"cpu"`, `"cuda"`, or `"auto"` for a GPU where it is faster.

    Returns
    -------
    Export
        The `configuration`'s title, its `clusters` as a DataFrame, their `path`, that of the
        `model`, and `notes` on both.

    Examples
    --------
    >>> exported = reseed.export("cohort", "kmeans k=7")  # doctest: +SKIP
    >>> reseed.export("cells", out=adata, model=False)  # doctest: +SKIP
    """
    require_device_name(device)
    in_memory = hasattr(out, "obs")
    if out is not None and not in_memory:
        require_known_ending(Path(out))
    store = Store()
    name = collecting.experiment_name(store, name)
    (study,) = collecting.results(
        store, [name], data=data, data_path=data_path, only_one=True, markers=False
    )
    c = choosing.clustering(study, config)
    own = re.sub(r"[^\w.]+", "-", f"{c.title} {study.selector}").strip("-")
    folder = Path("exports", file_name(name), file_name(own))

    clusters, notes = cluster_tables.samples(study, c), [_about(c), *reminders(study)]
    notes += (
        f"{verdict}. {' '.join(reasons)}".strip() for verdict, *reasons in checks(study, c).values()
    )
    path = saved = None
    if in_memory:
        notes += annotate(obs := out.obs.copy(), clusters, prefix, overwrite)
        out.obs = obs
    else:
        path = Path(out or folder / "clusters.csv").expanduser()
        notes += write_samples(clusters, path, prefix, overwrite)
    try:
        if model:
            made, about = fit_model(study, c, data_path, keep_samples=keep_samples, device=device)
            saved = folder / "model.npz" if model is True else Path(model).expanduser()
            made.save(saved, overwrite)
            notes += about
    except (DataIsGone, TooFewSamples) as error:
        notes.append(f"No new model is saved. {error}")
    return Export(c.title, clusters, path, saved, notes)


def _about(c: Configuration) -> str:
    seed = c.typical.run.identity.seed
    run = f"seed {seed}, the most typical of {len(c.runs)}" if len(c.runs) > 1 else "its only run"
    if not c.has_clusters:
        return "It found no clusters, so all the samples are in cluster 0."
    if not c.trust:
        return f"The clusters are those of {run}. For consistency, add seeds or subsample=0.8."
    return f"The clusters are those of {run}. Consistency is over {c.trust.against}."
