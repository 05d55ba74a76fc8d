import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from samples import blobs

from reseed import Geometry
from reseed.cache import Cache
from reseed.geometry import CentredRows
from reseed.geometry.device import CPU
from reseed.lattice import Lattice


def test_the_tiled_gram_matrix_is_the_plain_one(monkeypatch):
    monkeypatch.setattr(CPU, "tile_cells", 70)
    X = blobs(23, 10)[0].astype(np.float32)
    centred = X - X.mean(axis=0, dtype=np.float64)
    assert_allclose(Geometry(X).gram, centred @ centred.T, atol=1e-12)


@pytest.mark.parametrize("gram", [True, False])
@pytest.mark.parametrize("shape", [(20, 4), (3, 5), (450, 500), (30, 4200)])
def test_principal_axes_are_the_svds(gram, shape):
    X, _ = blobs(*shape)
    axes = np.linalg.svd(X - X.mean(axis=0), full_matrices=False).Vh[:2]
    geometry = Geometry(X, gram=gram)
    assert_allclose(abs(geometry.principal_axes @ axes.T), np.eye(2), atol=1e-9)
    assert_allclose(abs(geometry.principal_scores), abs((X - X.mean(axis=0)) @ axes.T), atol=1e-8)


@pytest.mark.parametrize(
    ("shape", "uses_gram"),
    [((100, 2), True), ((9000, 1000), True), ((9000, 20), False), ((26_000, 1700), False)],
)
def test_tall_or_narrow_data_gets_no_gram_matrix(shape, uses_gram):
    assert Geometry(np.zeros(shape, np.float32)).uses_gram == uses_gram


def test_a_cache_serves_the_same_matrix_only(tmp_path, monkeypatch):
    X, _ = blobs(30, 5)
    cache = Cache(tmp_path)
    gram = Geometry(X, cache=cache).gram
    assert_allclose(Geometry(2 * X, cache=cache).gram, 4 * gram)
    monkeypatch.setattr(CentredRows, "gram", None)
    assert_array_equal(Geometry(X.copy(), cache=cache).gram, gram)


def test_equidistant_prototypes_give_a_flat_u_matrix():
    assert_allclose(Lattice(3, 3).u_matrix(np.eye(9)), np.full((3, 3), np.sqrt(2)))


def test_u_matrix_by_hand():
    weights = np.array([[0.0], [1], [3], [0], [1], [3]])
    expected = [[2 / 3, 6 / 5, 4 / 3]] * 2
    assert_allclose(Lattice(2, 3).u_matrix(weights @ weights.T), expected)
