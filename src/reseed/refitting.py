"""Fitting a study's runs again on other matrices, which is how a null gets its consensus."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

import numpy as np
from rich.progress import track

from reseed.console import console, say
from reseed.geometry import Draw, Geometry, Subset
from reseed.methods.base import Clusterer
from reseed.methods.hierarchical import Hierarchical
from reseed.methods.kmeans import KMeans
from reseed.metrics import LEFT_OUT
from reseed.records import StoredRun

# A null costs dozens of times the runs themselves, which only the quickest methods can afford.
REFITTED: dict[str, type[Clusterer]] = {
    f"reseed.{kind.__name__}": kind for kind in (Hierarchical, KMeans)
}


def can_refit(run: StoredRun) -> bool:
    """Not a run of an earlier version, since the null would then be another method's."""
    kind = REFITTED.get(run.recipe.get("estimator", {}).get("_target_"))
    return kind is not None and run.params.get("method_version") == str(kind.version)


def refit(
    runs: Sequence[StoredRun], matrices: Iterable[np.ndarray], count: int, title: str
) -> Iterator[np.ndarray]:
    """(n_runs, n_samples) for each of `count` matrices, with each run's own draw and seed."""
    recipes = [run.recipe for run in runs]
    estimators = [_estimator(**recipe["estimator"]) for recipe in recipes]
    draws = [Draw(*recipe["draw"]) for recipe in recipes]
    order = sorted(range(len(runs)), key=draws.__getitem__)
    say(f"Repeating {title} on {count} data sets without subtypes. This is done once.")
    for X in track(
        matrices, "", count, console=console, transient=True, disable=not console.is_terminal
    ):
        whole = Geometry(X, device="cpu")
        partitions = np.full((len(runs), len(X)), LEFT_OUT, np.int32)
        for draw, sharing in groupby(order, draws.__getitem__):
            part = Subset(whole, draw)
            for run in sharing:
                partitions[run, part.rows] = estimators[run].fit_predict(part)
        yield partitions


def _estimator(_target_: str, **arguments: object) -> Clusterer:
    return REFITTED[_target_](**arguments)
