"""What one would write without reseed: Hydra, and the same logged by MLflow's fluent API."""

import tempfile
import time
from functools import cache
from pathlib import Path

import hydra
import numpy as np
from omegaconf import DictConfig
from sklearn.cluster import KMeans

import reseed.tracking  # noqa: F401  It turns MLflow's telemetry off.
from reseed import data, metrics
from reseed.cache import Cache

TAGS = ("sweep", "sweeps/plain", "config", "identity", "recipe", "format", "owner", "versions")


@cache
def digits() -> data.Dataset:
    import mlflow

    mlflow.set_tracking_uri("sqlite:///mlflow.db")
    mlflow.set_experiment("digits")
    return data.load({}, Cache.from_environment())


@hydra.main(version_base="1.3")
def train(config: DictConfig) -> None:
    import mlflow

    dataset, start = digits(), time.perf_counter()
    model = KMeans(config.k, n_init=1, random_state=config.seed).fit(dataset.X)
    own = {"fit_seconds": time.perf_counter() - start, "inertia": model.inertia_}
    own |= {"iterations": model.n_iter_, "prototypes": config.k, "geometry_seconds": 0}
    with (
        mlflow.start_run(tags=dict.fromkeys(TAGS, "text")),
        tempfile.TemporaryDirectory() as folder,
    ):
        settings = {key: getattr(model, key) for key in ("n_init", "max_iter", "tol")}
        about = {"data": dataset.name, "fingerprint": dataset.fingerprint, **dataset.preprocessing}
        mlflow.log_params({"method": "kmeans", **config, **settings, **about})
        mlflow.log_metrics(own | metrics.run_scores(model.labels_, dataset.labels, dataset.classes))
        np.save(file := Path(folder, "assignments.npy"), model.labels_)
        mlflow.log_artifact(str(file))


if __name__ == "__main__":
    train()
