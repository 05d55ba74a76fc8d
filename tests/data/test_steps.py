"""The optional preprocessing steps, against plain references."""

import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse, stats
from sklearn import preprocessing

from reseed.data import cleaning, load
from reseed.errors import ReseedError

COUNTS = np.random.default_rng(0).poisson(np.linspace(3, 30, 12), (40, 12)).astype(float)
TOTALS = COUNTS.sum(axis=1, keepdims=True)
SINGLE_CELL = {"normalize": 10_000, "log": True, "top_features": 50, "scale": True, "pca": 5}


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"clip": [5, None]}, np.maximum(COUNTS, 5)),
        ({"normalize": 100, "log": True}, np.log2(100 * COUNTS / TOTALS + 1)),
        ({"normalize": True}, np.median(TOTALS) * COUNTS / TOTALS),
        ({"standardize_samples": True}, stats.zscore(COUNTS, axis=1)),
        ({"top_features": 3}, COUNTS[:, np.sort(np.argsort(COUNTS.var(axis=0))[-3:])]),
        ({"top_features": 99}, COUNTS),
        ({"scale": "robust"}, preprocessing.robust_scale(COUNTS)),
        ({"unit_length": True}, preprocessing.normalize(COUNTS)),
    ],
    ids=lambda value: str(value) if isinstance(value, dict) else "",
)
def test_each_step_and_its_record(read_arrays, settings, expected):
    data = read_arrays({"X": COUNTS}, **settings)
    assert_allclose(data.X, expected, atol=1e-12)
    assert data.preprocessing.items() >= settings.items()
    assert data.fingerprint != read_arrays({"X": COUNTS}).fingerprint


@pytest.mark.parametrize("shape", [(60, 9), (9, 60), (50, 80)])
def test_pca_is_the_svd(read_arrays, shape):
    X = 1e6 + np.random.default_rng(0).normal(size=shape)
    u, s, _ = np.linalg.svd(X - X.mean(axis=0), full_matrices=False)
    data = read_arrays({"X": X}, pca=3)
    assert_allclose(abs(data.X), abs(u * s)[:, :3], atol=1e-7)
    assert data.features.tolist() == ["PC1", "PC2", "PC3"]


def test_empty_samples_survive_every_step(read_arrays):
    X = np.vstack([COUNTS, np.zeros(12)])
    steps = SINGLE_CELL | {"standardize_samples": True, "unit_length": True, "scale": "robust"}
    assert np.isfinite(read_arrays({"X": X}, **steps).X).all()


def test_a_large_sparse_matrix_is_never_dense_and_gives_the_dense_result(
    tmp_path, cache, monkeypatch
):
    rng = np.random.default_rng(0)
    counts = sparse.random_array((300, 20_000), density=0.005, rng=rng, format="csr") * 20
    sparse.save_npz(tmp_path / "counts.npz", counts)
    settings = {"path": tmp_path / "counts.npz", **SINGLE_CELL}
    dense = load(settings, cache).X

    monkeypatch.setattr(cleaning, "MAX_FLOAT64_CELLS", 10**6)
    tracemalloc.start()
    kept_sparse = load(settings, type(cache)(tmp_path / "other")).X
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert_allclose(kept_sparse, dense, atol=1e-8)
    assert peak < 300 * 20_000 * 4 / 2


@pytest.mark.parametrize(
    ("cell", "settings", "message"),
    [
        (np.nan, {"missing": "refuse"}, "Feature '2' of sample '1' is missing"),
        (-3, {"normalize": True}, "is -3, but data.normalize takes counts"),
        (1, {"clip": [5, 2]}, "with low below high"),
        (1, {"pca": 0}, "data.pca must be a whole number above 0"),
    ],
)
def test_refusals(read_arrays, cell, settings, message):
    with pytest.raises(ReseedError, match=message):
        read_arrays({"X": [[1, cell], [2, 3]]}, **settings)
