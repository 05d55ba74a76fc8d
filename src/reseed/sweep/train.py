"""The one function that every run goes through."""

import json
import logging
import platform
import re
import time
import warnings
from contextlib import chdir
from functools import cache, lru_cache, partial
from importlib.metadata import requires, version
from typing import Any

import numpy as np
from hydra.utils import get_original_cwd

from reseed import data, metrics
from reseed.cache import Cache
from reseed.data import Dataset
from reseed.errors import Halt
from reseed.geometry import Draw, Geometry, Subset
from reseed.methods.base import Clusterer
from reseed.methods.foreign import Foreign
from reseed.sweep.job import Job
from reseed.sweep.time_limits import within
from reseed.tracking import Experiment, RunResult, Store
from reseed.tracking.connection import tracking_uri

ABOUT_DATA = (UserWarning, RuntimeWarning)  # the others are addressed to programmers

log = logging.getLogger(__name__)


def train_and_evaluate(job: Job, sweep: str) -> None:
    """Fit one estimator, score it and log the run. A failure is logged too, then raised."""
    with chdir(home := get_original_cwd()):  # hydra.job.chdir moves neither the data nor the store
        dataset = load(job.data)
        experiment = _experiment(tracking_uri(), job.experiment(dataset))
    identity = job.identity(dataset)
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
        log.exception("%s failed", identity.title)
        result.error = f"{type(error).__name__}: {error}"
        experiment.log_run(identity, result)
        raise
    experiment.log_run(identity, result)
    log.info("%s took %.3f s", identity.title, result.metrics["fit_seconds"])


def load(settings: dict[str, Any]) -> Dataset:
    """The data, which the jobs of one process share."""
    return _load(json.dumps(settings))


def prepare(jobs: list[Job]) -> None:
    """Build the Gram matrices with all the cores, or one worker would while the others wait."""
    for settings, device in dict.fromkeys((json.dumps(job.data), job.device) for job in jobs):
        _ = _geometry(settings, device).squared_norms
    _geometry.cache_clear()  # and with it a GPU's copy of the matrix


def forget() -> None:
    """Before each sweep: since this process's last one, files and stores may have changed."""
    _load.cache_clear()
    _geometry.cache_clear()
    _drawn.cache_clear()
    _experiment.cache_clear()


@lru_cache(maxsize=1)
def _load(settings: str) -> Dataset:
    return data.load(json.loads(settings), Cache.from_environment())


@lru_cache(maxsize=1)
def _geometry(settings: str, device: str) -> Geometry:
    dataset, disk = _load(settings), Cache.from_environment()
    return Geometry(dataset.X, device=device, cache=disk, key=dataset.matrix_key)


@lru_cache(maxsize=1)
def _drawn(whole: Geometry, draw: Draw | None) -> Geometry:
    return whole if draw is None else Subset(whole, draw)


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
    params |= {"data": dataset.name, "data.fingerprint": dataset.fingerprint}
    params |= {f"data.{key}": value for key, value in dataset.preprocessing.items()}
    params["scatter_seeds"] = job.scattered or None
    return {key: value for key, value in params.items() if value is not None}


def _is_foreign(estimator: Clusterer) -> bool:
    base = getattr(estimator, "base", None)
    return isinstance(estimator, Foreign) or not isinstance(base, Clusterer | None)


def _fitted(estimator: Clusterer, job: Job, home: str, result: RunResult) -> RunResult:
    """This may run in another process, which then maps the data from the cache."""
    with chdir(home):
        geometry = _geometry(json.dumps(job.data), job.device)
    result.assignments = _fit(estimator, _drawn(geometry, job.draw), result)
    return result


def _fit(estimator: Clusterer, geometry: Geometry, result: RunResult) -> np.ndarray:
    """The estimator is given the geometry alone, which holds no labels."""
    start, shared_before = time.perf_counter(), geometry.seconds_spent
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        partition = estimator.fit_predict(geometry).astype(np.int32)
        result.curves, result.exhibits = estimator.curves(), estimator.exhibits()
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
    if "plane_features" in result.exhibits:
        result.exhibits["plane_features"] = part.columns[result.exhibits["plane_features"]]
    assignments = np.full(part.whole.n_samples, metrics.LEFT_OUT, np.int32)
    assignments[part.rows] = partition
    return assignments
