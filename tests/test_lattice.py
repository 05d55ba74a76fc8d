from itertools import product

import minisom
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from reseed import SOM, Geometry, metrics
from reseed.geometry.codebooks import RowCodebook
from reseed.lattice import Lattice
from reseed.report.figures.raster import Raster


def neighbours(lattice, node, corners=False):
    links = lattice.links(corners=corners)
    return sorted({*links[(links == node).any(axis=1)].ravel().tolist()} - {node})


@pytest.mark.parametrize("shape", [(2, 3), (3, 2), (4, 4)])
def test_hexagons_lie_where_minisom_puts_them(shape):
    theirs = minisom.MiniSom(*shape, 1, topology="hexagonal").get_euclidean_coordinates()
    assert_allclose(Lattice(*shape, hexagonal=True).centres.T, np.reshape(theirs, (2, -1)))


@pytest.mark.parametrize(("shape", "touching"), [((2, 3), [1, 3]), ((3, 2), [1, 2, 3])])
def test_topographic_error_follows_hexagons(shape, touching):
    geometry, lattice = Geometry(np.zeros((1, 1))), Lattice(*shape, hexagonal=True)
    for runner_up in range(1, 6):
        weights = np.full((6, 1), 9.0)
        weights[0], weights[runner_up] = 1, 2
        model = SOM(shape)
        model._adopt(geometry, lattice, RowCodebook(geometry, weights))
        assert model.topographic_error_ == (runner_up not in touching)


def test_a_torus_has_no_border():
    assert neighbours(Lattice(3, 4, toroidal=True), 0) == [1, 3, 4, 8]
    for hexagonal, corners in product([False, True], repeat=2):
        links = Lattice(5, 4, hexagonal, toroidal=True).links(corners=corners)
        assert set(np.bincount(links.ravel())) == {6 if hexagonal else 8 if corners else 4}


@pytest.mark.parametrize("kind", list(product([False, True], repeat=2)))
@pytest.mark.parametrize("shape", [(1, 4), (2, 2), (3, 4), (5, 2)])
def test_links_are_the_pairs_that_touch(shape, kind):
    lattice = Lattice(*shape, *kind)
    a, b = np.triu_indices(lattice.n_nodes, 1)
    expected = np.column_stack([a, b])[lattice.touch(a, b)]
    assert sorted(lattice.links(corners=True).tolist()) == expected.tolist()
    assert_allclose(lattice.u_matrix(np.eye(lattice.n_nodes)), 2**0.5)


def test_a_territory_reaches_round_a_torus():
    owners = np.array([0, 1, 1, 1, 0] * 3)
    assert metrics.territories(owners, 2, Lattice(3, 5)).coherence[0] == 0.5
    coherence, aspect_ratio = metrics.territories(owners, 2, Lattice(3, 5, toroidal=True))
    assert (coherence[0], aspect_ratio[0]) == (1, 1.5)


def test_basins_part_at_ridges():
    heights = np.array([[2.0, 1, 3, 9, 4, 2, 1.5]])
    assert metrics.basins(heights, Lattice(1, 7)).tolist() == [0, 0, 0, 0, 1, 1, 1]
    assert metrics.basins(heights[:, 1:], Lattice(1, 6, toroidal=True)).max() == 0


@pytest.mark.parametrize("shape", [(4, 3), (3, 6)])
def test_each_hexagon_is_drawn_round_its_node_and_of_one_size(shape):
    lattice = Lattice(*shape, hexagonal=True)
    raster = Raster(lattice)
    x, y = raster.point(*np.indices(raster.nodes.shape))
    drawn = [
        (y[raster.nodes == n].mean(), x[raster.nodes == n].mean()) for n in range(np.prod(shape))
    ]
    assert_allclose(drawn, lattice.centres / [1, lattice.pitch], atol=0.01)
    areas = np.bincount(raster.nodes[raster.nodes >= 0])
    assert_array_equal((areas / areas.mean()).round(1), 1)
