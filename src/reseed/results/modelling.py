"""From a stored run and its data to a model that can be shared."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from reseed import methods
from reseed.cache import Cache
from reseed.data import Dataset
from reseed.data.recipe import Samples
from reseed.errors import ReseedError
from reseed.geometry import Draw, Geometry, Subset
from reseed.geometry.device import Device
from reseed.methods.placement import Placement
from reseed.metrics import LEFT_OUT
from reseed.results.envelope import Envelope
from reseed.results.model import Model
from reseed.results.summaries import (
    LEAST_SUMMARISED,
    NO_GROUP,
    group_samples,
    summarising_placement,
)


class TooFewSamples(ReseedError):
    """No cluster is large enough to be summarised."""


def fit_model(
    title: str,
    run: dict[str, Any],
    partition: np.ndarray,
    dataset: Dataset,
    legend: dict[str, list[Any]],
    *,
    keep_samples: bool,
    device: str,
) -> tuple[Model, list[str]]:
    """`run` is the run's stored recipe. The notes say how the model places the study's samples."""
    sizes = np.bincount(partition[partition >= 0])
    if not keep_samples and sizes.max() < LEAST_SUMMARISED:
        raise TooFewSamples(
            f"Every cluster has under {LEAST_SUMMARISED} samples, so a model would give their "
            "values away. To allow that, add keep_samples=true."
        )
    cache = Cache.from_environment()
    geometry = whole = Geometry(dataset.X, device=device, cache=cache, key=dataset.matrix_key)
    columns = np.arange(whole.n_features)
    if run.get("draw"):
        geometry = Subset(whole, Draw(*run["draw"]))
        columns = geometry.columns
    X = whole.X.take(columns, axis=1) if len(columns) < whole.n_features else whole.X
    own = _refitted(run.get("estimator", {}), geometry)
    groups = group_samples(X, partition, 1 if keep_samples else LEAST_SUMMARISED)
    choose = _exact_placement if keep_samples else partial(summarising_placement, groups=groups)
    placement = whole.device.attempt(lambda on: choose(X, partition, own=own, device=on))

    if (groups == NO_GROUP).any():
        # The mean of all the samples, less the summaries, would be the mean of those withheld.
        offset = dataset.X[groups != NO_GROUP].mean(axis=0, dtype=np.float64)
        if moved := dataset.recipe.recentred(offset):
            recipe, shift = moved
            measured = dataset.measured - shift
            dataset = replace(dataset, X=dataset.X - offset, measured=measured, recipe=recipe)
            placement = placement._replace(prototypes=placement.prototypes - offset[columns])

    envelope = Envelope.around(dataset.measured, groups, dataset.recipe.unscaled)
    reading = {key: dataset.source["settings"].get(key) for key in ("layer", "sheet")}
    model = Model(title, dataset.recipe, columns, placement, envelope, legend, reading)
    samples = Samples(dataset.X, dataset.measured, dataset.missing_share, np.zeros(len(X), bool))
    placed = whole.device.attempt(partial(model.place, samples))
    return model, list(_notes(placed.cluster, placed.mostly_missing, partition, keep_samples))


def _refitted(arguments: dict[str, Any], geometry: Geometry) -> Placement | None:
    """Runs store no prototypes. Only reseed's own classes are made from what a store says."""
    package, _, name = arguments.pop("_target_", "").partition(".")
    estimator = getattr(methods, name, None) if package == "reseed" else None
    if estimator is None or not hasattr(estimator, "placement"):
        return None
    return estimator(**arguments).fit(geometry).placement()


def _exact_placement(
    X: np.ndarray, partition: np.ndarray, own: Placement | None, device: Device
) -> Placement:
    """The method's prototypes if they give the run's clusters, or else the samples themselves."""
    seen = partition != LEFT_OUT
    if own is not None and np.array_equal(own.predict(X, device)[seen], partition[seen]):
        return own
    return Placement(X[seen], partition[seen])


def _notes(
    placed: np.ndarray, mostly_missing: np.ndarray, partition: np.ndarray, keep_samples: bool
) -> Iterator[str]:
    seen, sizes = partition != LEFT_OUT, np.bincount(partition[partition >= 0])
    same, total = np.count_nonzero(placed == partition), np.count_nonzero(seen)
    yield f"The model places {same:,} of the run's {total:,} samples as the run did."
    if gappy := np.count_nonzero(mostly_missing & seen):
        yield f"It does not place the {gappy:,} that lack most of their values."
    if keep_samples:
        yield "It may hold single samples' values. Share it only as you would share the data."
        return
    if (small := sizes[(sizes > 0) & (sizes < LEAST_SUMMARISED)]).size:
        yield (
            f"It leaves out the clusters of under {LEAST_SUMMARISED} samples: {len(small):,} of "
            f"{np.count_nonzero(sizes):,}, with {small.sum():,} of the samples."
        )
    if same + gappy < total:
        yield "For exact placement add keep_samples=true. The model then holds samples' values."
