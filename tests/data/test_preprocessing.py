import numpy as np
import pytest
from sklearn.preprocessing import StandardScaler

from reseed.data import cleaning, table
from reseed.errors import ReseedError


@pytest.fixture(autouse=True)
def small_chunks(monkeypatch):
    monkeypatch.setattr(table, "CHUNK_CELLS", 8)


def test_log_then_scale_equals_scikit_learn(read_arrays):
    X = np.random.default_rng(0).exponential(50, (31, 4))
    X[:, 1], X[:, 2] = 0, 0.1
    data = read_arrays({"X": X}, log=True, scale=True)
    np.testing.assert_allclose(data.X, StandardScaler().fit_transform(np.log2(X + 1)), atol=1e-12)
    assert data.preprocessing == {"log": True, "scale": True}


def test_log(read_arrays):
    X = read_arrays({"X": [[0, 1], [7, -0.5]]}, log=True).X
    np.testing.assert_allclose(X, [[0, 1], [3, -1]])
    with pytest.raises(ReseedError, match=r"Feature '1' of sample '9' is -1, but data.log"):
        read_arrays({"X": np.vstack([np.ones((8, 2)), [-1, 0]])}, log=True)


def test_empty_samples_and_features_are_left_out(read_arrays):
    X = np.arange(28.0).reshape(7, 4)
    expected = np.delete(np.delete(X, 2, axis=0), 1, axis=1)
    X[2] = X[:, 1] = np.nan
    data = read_arrays({"X": X, "y": list("aabaaac")})
    np.testing.assert_array_equal(data.X, expected)
    assert (data.classes, "".join(data.ids), "".join(data.features)) == (
        ("a", "c"),
        "124567",
        "134",
    )
    assert data.notes[2:] == (
        "Samples with no values are left out: '3'.",
        "Features with no values are left out: '2'.",
    )


@pytest.mark.parametrize(
    ("offset", "scale", "dtype"), [(0, False, "f4"), (2e9, True, "f4"), (2e9, False, "f8")]
)
def test_large_matrices_are_float32_unless_it_blurs(read_arrays, monkeypatch, offset, scale, dtype):
    monkeypatch.setattr(cleaning, "MAX_FLOAT64_CELLS", 3)
    X = offset + np.array([[0.0], [1], [2], [5]])
    data = read_arrays({"X": X}, scale=scale)
    assert data.X.dtype == dtype
    np.testing.assert_allclose(
        np.diff(data.X, axis=0) * (X.std() if scale else 1), [[1], [1], [3]], 1e-6
    )
