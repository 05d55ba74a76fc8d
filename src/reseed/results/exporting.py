"""`reseed export`: a configuration's clusters as a table, and its model."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from reseed import aggregation, methods
from reseed.aggregation import Configuration, Study
from reseed.aggregation.territories import node_territories
from reseed.cache import Cache
from reseed.data import Dataset
from reseed.errors import ReseedError
from reseed.geometry import Draw, Geometry, Subset
from reseed.methods.placement import Placement
from reseed.metrics import LEFT_OUT
from reseed.report.folder import file_name
from reseed.results import choosing, training_data
from reseed.results.files import require_known_ending, write_samples
from reseed.results.model import Model, spell_out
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
    """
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
            _model(c, training_data.clustered(study.data, data_path), legend, notes).save(
                target, overwrite
            )
            saved = target
    except training_data.DataIsGone as error:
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


def _model(
    c: Configuration, dataset: Dataset, legend: dict[str, list[Any]], notes: list[str]
) -> Model:
    recipe, partition = c.representative.run.recipe, c.representative.partition
    geometry = Geometry(dataset.X, cache=Cache.from_environment(), key=dataset.matrix_key)
    seen, columns = partition != LEFT_OUT, np.arange(geometry.n_features)
    if recipe.get("draw"):
        geometry = Subset(geometry, Draw(*recipe["draw"]))
        columns = geometry.columns
    X = geometry.X if len(geometry.X) == seen.sum() else geometry.X[seen]
    placement = _refitted(recipe.get("estimator", {}), geometry)
    if placement is None or not np.array_equal(placement.predict(X), partition[seen]):
        placement = Placement(X, partition[seen])
        notes.append(
            "No prototypes give exactly these clusters, so a new sample takes the cluster of the "
            "nearest of the study's own. The model therefore holds their preprocessed values."
        )
    settings = dataset.source["settings"]
    reading = {key: settings.get(key) for key in ("layer", "sheet")}
    return Model(c.title, dataset.recipe, columns, placement, legend, reading)


def _refitted(arguments: dict[str, Any], geometry: Geometry) -> Placement | None:
    """Runs store no prototypes. Only reseed's own classes are made from what a store says."""
    package, _, name = arguments.pop("_target_", "").partition(".")
    estimator = getattr(methods, name, None) if package == "reseed" else None
    if estimator is None or not hasattr(estimator, "placement"):
        return None
    return estimator(**arguments).fit(geometry).placement()
