"""The one function that every run goes through."""

import json
import logging
import platform
import re
import time
import warnings
from contextlib import chdir
from dataclasses import replace
from functools import cache, lru_cache, partial
from importlib.metadata import requires, version
from typing import Any

import numpy as np
from hydra.utils import get_original_cwd

from reseed import data, metrics
from reseed.cache import Cache
from reseed.data import Dataset
from reseed.errors import Halt, arguments_named
from reseed.geometry import Draw, Geometry, Subset
from reseed.methods.base import Clusterer
from reseed.methods.foreign import Foreign
from reseed.outputs import Map
from reseed.records import RunResult
from reseed.sweep.job import Job
from reseed.sweep.time_limits import within
from reseed.tracking import Experiment, Store
from reseed.tracking.connection import tracking_uri

ABOUT_DATA = (UserWarning, RuntimeWarning)  # the others are addressed to programmers

_loaded: dict[str, Dataset] = {}  # the last one, by its settings

log = logging.getLogger(__name__)


def train_and_evaluate(job: Job, sweep: str) -> None:
    """Fit one estimator, score it and log the run. A failure is logged too, then raised."""
    with chdir(home := get_original_cwd()):  # hydra.job.chdir moves neither the data nor the store
        dataset = load(job)
        experiment = _experiment(tracking_uri(), job.experiment(dataset))
    result = RunResult(time.time(), _params(job, dataset), _versions(), sweep)
    result.recipe = {"estimator": job.estimator, "draw": job.draw}
    try:
        estimator = job.build()
        fit = partial(_fitted, estimator, job, home, result)
        result = within(job.max_fit_minutes, fit, foreign=_is_foreign(estimator))
        assert result.assignments is not None
        result.metrics |= metrics.run_scores(result.assignments, dataset.labels, dataset.classes)
    except Halt:
        raise
    except Exception as error:
        log.exception("%s failed", job.identity.title)
        result.error = f"{type(error).__name__}: {error}"
        experiment.log_run(job.identity, result)
        raise
    experiment.log_run(job.identity, result)
    log.info("%s took %.3f s", job.identity.title, result.metrics["fit_seconds"])


def load(job: Job) -> Dataset:
    """The job's data, which the jobs of one process share. It is what the sweep itself read."""
    return _load(job.data, job.source)


def dataset_of(given: dict[str, Any]) -> Dataset:
    return _load(given, None)


def geometry_of(given: dict[str, Any], device: str) -> Geometry:
    return _geometry(dataset_of(given), device)


def _load(given: dict[str, Any], source: dict[str, Any] | None) -> Dataset:
    if (settings := json.dumps(given)) not in _loaded:
        _loaded.clear()
        _geometry.cache_clear()
        disk = Cache.from_environment()
        found = (source and data.reload(source, disk)) or data.load(given, disk)
        if source and found.source["key"] != source["key"]:
            raise Halt("The data changed while the sweep ran. Run the command again.")
        _loaded[settings] = found
    return _loaded[settings]


def prepare(jobs: list[Job]) -> None:
    """Build the Gram matrices with all the cores, or one worker would while the others wait."""
    for job in {(job.representation, job.device): job for job in jobs}.values():
        _ = _geometry(load(job), job.device).squared_norms
    _geometry.cache_clear()  # and with it a GPU's copy of the matrix


def forget() -> None:
    """Between sweeps, files and stores may change."""
    _loaded.clear()
    _geometry.cache_clear()
    _subset.cache_clear()
    _experiment.cache_clear()


@lru_cache(maxsize=1)
def _geometry(dataset: Dataset, device: str) -> Geometry:
    disk = Cache.from_environment()
    return Geometry(dataset.X, device=device, cache=disk, key=dataset.matrix_key)


@lru_cache(maxsize=1)
def _subset(dataset: Dataset, device: str, draw: Draw | None, by_groups: bool) -> Geometry:
    whole, units = _geometry(dataset, device), dataset.record().units if by_groups else None
    if draw is None:
        return whole
    return Subset(whole, draw, None if units is None else draw.of_groups(units))


@cache
def _experiment(uri: str, name: str) -> Experiment:
    return Store(uri).experiment(name)


@cache
def _versions() -> dict[str, str]:
    """Of Python, reseed and all that it requires. Most share a tag, as each slows searches."""
    needs = [re.split(r"[^\w.-]", line)[0] for line in requires("reseed") or [] if ";" not in line]
    versions = {name: version(name) for name in ["reseed", *needs]}
    versions["python"] = platform.python_version()
    tags = {f"version.{name}": versions[name] for name in ("reseed", "numpy", "scikit-learn")}
    return tags | {"versions": " ".join(f"{name}=={number}" for name, number in versions.items())}


def _params(job: Job, dataset: Dataset) -> dict[str, Any]:
    params = {"method": job.method, "seed": job.seed, **job.settings}
    params |= {
        "data": dataset.name,
        "data.fingerprint": job.representation,
        "data.cohort": dataset.cohort,
    }
    params["method_version"] = " ".join(job.versions.values()) or 1
    params |= {f"data.{key}": value for key, value in dataset.preprocessing.items()}
    params["group"] = job.group
    params["scatter_seeds"] = job.scattered or None
    return {key: value for key, value in params.items() if value is not None}


def _is_foreign(estimator: Clusterer) -> bool:
    base = getattr(estimator, "base", None)
    return isinstance(estimator, Foreign) or not isinstance(base, Clusterer | None)


def _fitted(estimator: Clusterer, job: Job, home: str, result: RunResult) -> RunResult:
    """This may run in another process, which then maps the data from the cache."""
    with chdir(home):
        geometry = _subset(load(job), job.device, job.draw, bool(job.grouping))
    with arguments_named(job.keys):
        result.assignments = _fit(estimator, geometry, result)
    return result


def _fit(estimator: Clusterer, geometry: Geometry, result: RunResult) -> np.ndarray:
    """The estimator is given the geometry alone, which holds no labels."""
    start, shared_before = time.perf_counter(), geometry.seconds_spent
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        partition = estimator.fit_predict(geometry).astype(np.int32)
        result.curves, result.outputs = estimator.curves(), estimator.outputs()
    shared = geometry.seconds_spent - shared_before
    result.metrics = {
        "fit_seconds": time.perf_counter() - start - shared,
        "geometry_seconds": shared,
        **estimator.measurements(),
    }
    if estimator.n_prototypes is not None:
        result.metrics["prototypes"] = estimator.n_prototypes
    messages = (
        " ".join(str(w.message).split()) for w in caught if issubclass(w.category, ABOUT_DATA)
    )
    result.warnings = list(dict.fromkeys(messages))
    return _in_the_whole(geometry, partition, result) if isinstance(geometry, Subset) else partition


def _in_the_whole(part: Subset, partition: np.ndarray, result: RunResult) -> np.ndarray:
    result.outputs = tuple(
        replace(own, plane_features=part.columns[own.plane_features])
        if isinstance(own, Map)
        else own
        for own in result.outputs
    )
    assignments = np.full(part.whole.n_samples, metrics.LEFT_OUT, np.int32)
    assignments[part.rows] = partition
    return assignments
