"""A run's key holds its method's version, so results must not change while the version stays."""

import json
from pathlib import Path
from zlib import crc32

import numpy as np
import pytest
from methods.discovery import METHODS, seeded

from reseed.methods import Clusterer, Geometry
from reseed.outputs import to_arrays

RECORD = Path(__file__).with_name("versions.jsonl")
SHAPES = [(240, 4), (90, 200)]  # only wide data takes every route through the Gram matrix

# Large enough for each step of a method to matter. A method that is not here has its defaults.
SETTINGS = {
    "KMeans": {"n_clusters": 6, "n_init": 2},
    "SOM": {"grid": "4x3", "steps": 600},
    "MiniSom": {"grid": "4x3", "steps": 200},
    "BatchSOM": {"grid": "4x3"},
    "SuperSOM": {"n_clusters": 3, "n_init": 2, "grid": "5x4", "steps": 600},
    "Consensus": {"n_runs": 5},
    "GapKMeans": {"max_k": 6},
    "HDBSCAN": {"min_samples": 2},  # with more, equal edges count, which CPUs sort differently
    "GSOM": {"grid": 4},
    "GrowingGrid": {"nodes": 12},
}


def overlapping_groups(n_samples, n_features):
    """From NumPy's legacy generator, whose numbers never change."""
    rng = np.random.RandomState(0)
    groups = rng.choice(4, n_samples, p=[0.4, 0.3, 0.2, 0.1])
    latent = 3 * rng.normal(size=(4, 4))[groups] + rng.normal(size=(n_samples, 4))
    return latent @ rng.normal(size=(4, n_features)) + rng.normal(size=(n_samples, n_features))


def results(method, gram, noise=0.0):
    """A checksum of the partitions, and figures that sum up all else that a run stores."""
    checksum, figures = 0, []
    for shape in SHAPES:
        X = overlapping_groups(*shape) + np.random.RandomState(1).normal(0, noise, shape)
        model = seeded(method(**SETTINGS.get(method.__name__, {})), 0).fit(Geometry(X, gram=gram))
        checksum = crc32(model.labels_.astype("<i4").tobytes(), checksum)
        stored = model.measurements() | model.curves() | to_arrays(model.outputs())
        figures += [float(f"{np.abs(stored[name]).sum():.7g}") for name in sorted(stored)]
    return {"labels": checksum, "figures": figures}


def agree(ours, theirs):
    close = ours["figures"] == pytest.approx(theirs["figures"], rel=1e-5)
    return close and ours["labels"] == theirs["labels"]


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_results_change_only_with_the_version(method):
    name, found = method.__name__, results(method, gram=True)
    assert "version" in vars(method), f"Write `version = 1` in {name} itself."
    assert agree(found, results(method, gram=False)), (
        f"{name} gives other results on rows than on the Gram matrix. Mend the path that changed."
    )
    assert agree(found, results(method, gram=True, noise=1e-11)), (
        f"Rounding decides a result of {name}, so another CPU may find another. "
        "Give it SETTINGS that meet no near-tie."
    )

    lines = map(json.loads, RECORD.read_text().splitlines())
    recorded = {line["version"]: line for line in lines if line["method"] == name}
    line = json.dumps({"method": name, "version": method.version} | found)
    assert method.version in recorded, f"Add this line to {RECORD.name}:\n{line}"
    assert agree(found, recorded[method.version]), (
        f"The results of {name} have changed, and new runs would be pooled with old ones. Undo "
        f"the change, or set {name}.version to {max(recorded) + 1} and run this test again."
    )


def test_a_users_subclass_needs_no_version():
    class Halves(Clusterer):
        def _fit(self, geometry):
            self.labels_ = np.arange(geometry.n_samples) % 2

    assert Halves().fit(np.eye(4)).version == 1
