import numpy as np
import pytest
from numpy.testing import assert_allclose
from samples import blobs, same_partition
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.stats import zscore

from reseed import Geometry, Hierarchical
from reseed.errors import DoesNotFit
from reseed.geometry import Draw, Subset


@pytest.mark.parametrize("rule", ["average", "complete", "ward"])
@pytest.mark.parametrize("distance", ["correlation", "euclidean"])
@pytest.mark.parametrize("gram", [True, False])
def test_it_equals_scipy_on_the_whole_and_on_subsamples(rule, distance, gram):
    whole = Geometry(blobs(50, 30, spread=2)[0] + np.arange(30), gram=gram)
    for part in (whole, Subset(whole, Draw(0.8, 1, 3)), Subset(whole, Draw(0.8, 0.7, 3))):
        if (rule, distance) == ("ward", "correlation"):
            expected = linkage(zscore(part.X, axis=1) / np.sqrt(part.n_features), "ward")
        else:
            expected = linkage(part.X, rule, distance)
        for k in (1, 2, 7):
            model = Hierarchical(k, linkage=rule, distance=distance).fit(part)
            assert same_partition(model.labels_, fcluster(expected, k, "maxclust"))
        assert_allclose(model.linkage_matrix_, expected, atol=1e-9)


@pytest.mark.parametrize("distance", ["correlation", "euclidean"])
def test_copies_stay_together_and_flat_samples_do_no_harm(distance):
    kinds = np.vstack([np.random.default_rng(0).normal(size=(3, 7)), np.full(7, 0.1)])
    copies = np.arange(20) % 4
    model = Hierarchical(6, distance=distance).fit(Geometry(kinds[copies]))
    assert same_partition(model.labels_, copies)


def test_data_that_does_not_suit_is_refused_before_any_work():
    with pytest.raises(DoesNotFit, match="at most 10,000 samples, and the data has 10,001"):
        Hierarchical().check(10_001, 50)
    with pytest.raises(DoesNotFit, match=r"at least 3 features.*Set distance to euclidean"):
        Hierarchical().check(100, 2)
