"""From a stored run and its data to a model that can be shared."""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

import numpy as np

from reseed import methods
from reseed.cache import Cache
from reseed.data import Dataset
from reseed.data.layout.roles import FILLERS, KIND_WORDS, words
from reseed.data.names import matches
from reseed.data.recall import recall
from reseed.data.recipe import Recipe, Samples
from reseed.data.settings import Settings
from reseed.errors import ReseedError
from reseed.geometry import Draw, Geometry, Subset
from reseed.geometry.device import Device
from reseed.methods.placement import Placement
from reseed.metrics import LEFT_OUT
from reseed.models.envelope import Envelope
from reseed.models.model import Model, batch_marks
from reseed.models.summaries import (
    LEAST_SUMMARISED,
    NO_GROUP,
    group_samples,
    summarising_placement,
)
from reseed.result import Configuration, StudyResult
from reseed.result.cluster_tables import legend


class TooFewSamples(ReseedError):
    """No cluster is large enough to be summarised."""


def fit_model(
    study: StudyResult, c: Configuration, data_path: str | None, *, keep_samples: bool, device: str
) -> tuple[Model, list[str]]:
    """The notes say how the model places the study's own samples."""
    run, partition = c.typical.run.recipe, c.partition
    if not keep_samples and np.bincount(partition[partition >= 0]).max() < LEAST_SUMMARISED:
        raise TooFewSamples(
            f"Every cluster has under {LEAST_SUMMARISED} samples, so a model would give their "
            "values away. To allow that, add keep_samples=true."
        )
    dataset, cache = recall(c.data, data_path), Cache.from_environment()
    geometry = whole = Geometry(dataset.X, device=device, cache=cache, key=dataset.matrix_key)
    columns = np.arange(whole.n_features)
    if run.get("draw"):
        geometry = Subset(
            whole, Draw(*run["draw"]), np.flatnonzero(c.typical.partition != LEFT_OUT)
        )
        columns = geometry.columns
    recipe, batch = dataset.recipe, dataset.record().batch
    own = None if batch else _refitted(run.get("estimator", {}), geometry)
    samples = Samples(dataset.X, dataset.measured, dataset.missing_share, np.array(False))
    samples = recipe.uncorrected(samples) if batch else samples

    kept = _summarised(partition)
    most_axes = kept.sum() // LEAST_SUMMARISED  # about as many axes as samples would span them
    too_many_axes = most_axes < len(recipe.learned.get("axes", ())) < samples.measured.shape[1]
    if not keep_samples and (too_many_axes or not kept.all()):
        recipe, samples = recipe.relearned(samples, kept, most_axes)
        own = own and _converted(own, columns, dataset.recipe, recipe)
        columns = np.arange(samples.X.shape[1]) if recipe.mixes_features else columns
    X = samples.X.take(columns, axis=1) if len(columns) < samples.X.shape[1] else samples.X
    groups = group_samples(X, partition, 1 if keep_samples else LEAST_SUMMARISED)
    choose = _exact_placement if keep_samples else partial(summarising_placement, groups=groups)
    placement = whole.device.attempt(lambda on: choose(X, partition, own=own, device=on))

    envelope = Envelope.around(samples.measured, groups, recipe.unscaled)
    reading = _reading(c.data.source["settings"], dataset)
    withheld = len(np.unique(partition[(groups == NO_GROUP) & (partition >= 0)]))
    batches = batch_marks(batch.levels, singly=keep_samples) if batch else []
    model = Model(
        c.title, recipe, columns, placement, envelope, legend(study, c), reading, withheld, batches
    )
    placed = whole.device.attempt(partial(model.place, samples))
    return model, list(_notes(placed.cluster, placed.mostly_missing, partition, keep_samples))


def _reading(settings: Mapping[str, Any], dataset: Dataset) -> dict[str, Any]:
    """What holds for new files too. Names of samples do not, and must stay out of the model."""
    reading = {key: settings.get(key) for key in ("layer", "sheet", "compensate")}
    columns = Settings.parse(settings).selection.columns
    is_a_kind_of_value = all(set(words(name)) <= KIND_WORDS | FILLERS for name in columns)
    names = [*dataset.ids.tolist(), *dataset.recipe.columns.tolist()]
    is_long_form = len(columns) == 3 and not any(matches(names, columns))
    return reading | {"columns": columns if is_a_kind_of_value or is_long_form else None}


def _summarised(partition: np.ndarray) -> np.ndarray:
    """Noise, and the samples that a subsample left out, each count as one more cluster."""
    _, clusters, sizes = np.unique(partition, return_inverse=True, return_counts=True)
    return sizes[clusters] >= LEAST_SUMMARISED


def _converted(own: Placement, columns: np.ndarray, old: Recipe, new: Recipe) -> Placement | None:
    """The same prototypes under another recipe. None if that has other axes."""
    if old.mixes_features:
        return None
    if "spread" not in old.learned:
        return own
    (centre, spread), (new_centre, new_spread) = (
        (recipe.learned["centre"][columns], recipe.learned["spread"][columns])
        for recipe in (old, new)
    )
    ratio, shift = spread / new_spread, (centre - new_centre) / new_spread
    variances = None if own.variances is None else own.variances * ratio**2
    return own._replace(prototypes=own.prototypes * ratio + shift, variances=variances)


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
