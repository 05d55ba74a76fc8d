"""`reseed export`: a configuration's clusters as a table, and its model."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from reseed import aggregation
from reseed.aggregation import Configuration, Study
from reseed.aggregation.territories import node_territories
from reseed.errors import ReseedError
from reseed.geometry.device import require_device_name
from reseed.report.folder import file_name
from reseed.results import choosing, training_data
from reseed.results.files import require_known_ending, write_samples
from reseed.results.model import spell_out
from reseed.results.modelling import TooFewSamples, fit_model
from reseed.results.screening import screen_rare_groups
from reseed.tracking import Store


@dataclass(frozen=True)
class Export:
    configuration: str
    clusters: pd.DataFrame  # a row per sample
    path: Path
    model: Path | None
    notes: list[str]


def export(
    name: str | None = None,
    config: str | None = None,
    *,
    out: str | Path | None = None,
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
        A title such as `"kmeans k=7"`, or a recommendation: `"reproducible"` (the default),
        `"rare"`, `"map"` or `"count"`.
    out, model
        A .csv or an .h5ad, and the model's file or False. By default both go to `exports/`.
    data, data_path
        Which data set, if the experiment has several; and its file, if that has moved.
    prefix
        Of the columns in an .h5ad.
    overwrite
        Whether files and columns that exist with other contents may be replaced.
    keep_samples
        Whether the model may hold single samples' values, so as to place them exactly as the run
        did. By default it holds only summaries of five samples or more.
    device
        `"cpu"`, `"cuda"`, or `"auto"` for a GPU where it is faster.
    """
    require_device_name(device)
    if out:
        require_known_ending(Path(out))
    store = Store()
    name = name or choosing.only_experiment(store)
    studies = aggregation.collect(store, [name])
    study = choosing.on_data([(study.data, study) for study in studies], data)
    screen_rare_groups(store, study, data_path)
    c = choosing.configuration(study, config)
    if not c.has_clusters:
        raise ReseedError(f"{c.title} found fewer than two clusters. Choose another config=.")
    own = re.sub(r"[^\w.]+", "-", c.title).strip("-")
    own += f"-{study.data.fingerprint[:6]}" * (len(studies) > 1)
    folder = Path("exports", file_name(name), file_name(own))

    legend = _legend(study, c)
    clusters, path = _samples(study, c, legend), Path(out or folder / "clusters.csv").expanduser()
    notes, saved = [_about(c), *write_samples(clusters, path, prefix, overwrite)], None
    notes += filter(None, [study.unchecked])
    try:
        if model:
            target = folder / "model.npz" if model is True else Path(model).expanduser()
            run, dataset = c.representative, training_data.clustered(study.data, data_path)
            given = c.title, run.run.recipe, run.partition, dataset, legend
            made, about = fit_model(*given, keep_samples=keep_samples, device=device)
            made.save(target, overwrite)
            notes, saved = notes + about, target
    except (training_data.DataIsGone, TooFewSamples) as error:
        notes.append(f"No new model is saved. {error}")
    return Export(c.title, clusters, path, saved, notes)


def _about(c: Configuration) -> str:
    seed = c.representative.run.identity.seed
    run = f"seed {seed}, the most typical of {len(c.runs)}" if len(c.runs) > 1 else "its only run"
    if not c.trust:
        return f"The clusters are those of {run}. For consistency, add seeds or subsample=0.8."
    return f"The clusters are those of {run}. Consistency is over {c.trust.against}."


def _legend(study: Study, c: Configuration) -> dict[str, list[Any]]:
    if lattice := c.representative.lattice:
        (owners, names), (row, column) = node_territories(c, study.data), lattice.positions.T
        places = {"row": row.tolist(), "column": column.tolist()}
        territory = [names[owner] if owner >= 0 else None for owner in owners]
        return {"cluster": [*range(lattice.n_nodes)], **places, "territory": territory}
    if "cluster_names" in c.representative.exhibits:
        return {"cluster": c.cluster_names.tolist()}
    return {"cluster": [*range(max(c.prototypes, len(c.cluster_names)))]}


def _samples(study: Study, c: Configuration, legend: dict[str, list[Any]]) -> pd.DataFrame:
    spelled = spell_out(legend, c.partition)
    columns = {"id": study.data.ids, "cluster": spelled.pop("cluster"), "consistency": np.nan}
    if trust := c.trust:
        columns["consistency"] = trust.consistency.round(4)
        columns["consensus"] = spell_out(legend, trust.consensus)["cluster"]
        columns["cluster_jaccard"] = np.append(trust.jaccard, [np.nan] * 2)[c.partition].round(4)
    if study.rare_groups:
        groups = study.rare_group_of_samples
        columns["rare_group"] = pd.arrays.IntegerArray(groups + 1, mask=groups < 0)
    return pd.DataFrame(columns | spelled)
