"""Subsamples, and the measures that compare runs on what they share."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from samples import blobs
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score

import reseed
from reseed import metrics
from reseed.geometry import Draw, Geometry, Subset

OUT, NAN = metrics.LEFT_OUT, np.nan
three_runs = st.lists(st.tuples(*[st.integers(-2, 3)] * 3), min_size=1, max_size=30)


@pytest.mark.parametrize("draw", [Draw(0.8, 1, 0), Draw(1, 0.8, 1), Draw(0.5, 0.3, 2)], ids=str)
def test_a_subset_fits_as_the_smaller_matrix_would(draw):
    X, _ = blobs(100, 300)
    part = Subset(Geometry(X), draw)
    alone = Geometry(X[np.ix_(part.rows, part.columns)])
    assert alone.X.shape == (100 * draw.samples, 300 * draw.features)
    assert_allclose(part.gram, alone.gram, atol=1e-9)
    for model in (reseed.KMeans(6), reseed.SOM(3, steps=300), reseed.BatchSOM(3), reseed.GMM(3)):
        model.set_params(random_state=0)
        assert_array_equal(model.fit_predict(part), model.fit_predict(alone))


def test_dropping_a_huge_feature_leaves_no_rounding_behind():
    X, draw = blobs(50, 10)[0], Draw(1, 0.8, 0)
    columns = draw.indices(50, 10)[1]
    X[:, np.setdiff1d(range(10), columns)] *= 1e9
    assert_allclose(Subset(Geometry(X), draw).gram, Geometry(X[:, columns]).gram, atol=1e-9)


@given(three_runs)
def test_runs_are_compared_on_the_samples_that_they_share(rows):
    partitions = np.array(rows).T
    nmi, ari = metrics.pairwise_agreement(partitions)
    for a, b in np.ndindex(3, 3):
        pair = partitions[[a, b]][:, (partitions[[a, b]] != OUT).all(axis=0)]
        if pair.size:
            expected = normalized_mutual_info_score(*pair, average_method="geometric")
            assert (nmi[a, b], ari[a, b]) == pytest.approx((expected, adjusted_rand_score(*pair)))


@given(three_runs)
def test_jaccard_is_that_of_sets(rows):
    reference, *others = np.array(rows).T
    jaccard = metrics.recurrence(reference, np.array(others)).jaccard
    for run, cluster in np.ndindex(jaccard.shape):
        other = others[run]
        own = {*np.flatnonzero((reference == cluster) & (other != OUT))}
        theirs = [{*np.flatnonzero((other == c) & (reference != OUT))} for c in range(4)]
        expected = max(len(own & c) / len(own | c) for c in theirs) if own else NAN
        assert jaccard[run, cluster] == pytest.approx(expected, nan_ok=True)


def test_consistency_and_consensus_by_hand():
    reference = np.array([0, 0, 0, 1, 1, OUT, -1, 1])
    others = np.array([[5, 5, 3, 3, 3, 3, -1, OUT],
                       [1, 1, 0, 0, 0, 0, 1, OUT],
                       [0, OUT, 0, 1, 1, 0, -1, OUT]])  # fmt: skip
    _, consistency, consensus = metrics.recurrence(reference, others)
    assert_allclose(consistency, [1, 1, 1 / 3, 1, 1, 2 / 3, 2 / 3, NAN])
    assert consensus.tolist() == [0, 0, 0, 1, 1, 1, -1, 1]  # a tie stays with the reference
    assert metrics.recurrence(reference, others[:2]).consensus[2] == 1


def test_pairs_that_are_never_drawn_together_are_unknown():
    runs = np.array([[0, 0, OUT, 1], [0, 1, OUT, 1], [OUT, 0, 0, -1], [OUT, -1, 2, -1]])
    shares = metrics.co_association(runs)
    expected = [[1, 0.5, NAN, 0], [0.5, 1, 0.5, 0.25], [NAN, 0.5, 1, 0], [0, 0.25, 0, 1]]
    assert_allclose(shares, expected)
    assert metrics.ambiguous_share(shares) == 3 / 5


def test_a_class_that_a_run_never_saw_is_not_held_against_it():
    labels = np.array([0, 0, 0, 1, 1])
    runs = [[0, 0, OUT, OUT, OUT], [0, OUT, 0, 1, OUT]]
    capture, purity, _ = zip(
        *(metrics.class_scores(labels, np.array(r)) for r in runs), strict=True
    )
    assert_allclose(capture, [[1, NAN], [1, 1]])
    assert_allclose(metrics.effective_coverage(np.array(capture), np.array(purity)), 1)


def test_held_out_coverage_by_hand():
    # One sample of each class in each fifth. Two of class 1 are alone, so nothing names them.
    labels = np.repeat([0, 1], 5)
    capture, purity = metrics.Classes(labels).held_out(np.array([[0, 0, 0, 0, 1, 1, 1, 1, 2, 3]]))
    assert_allclose(capture, [[4 / 5, 3 / 5]])
    assert_allclose(purity, [[1, 3 / 4]])


def test_held_out_coverage_is_not_flattered_by_small_clusters():
    rng = np.random.default_rng(0)
    labels, partitions = rng.integers(10, size=1000), rng.integers(500, size=(5, 1000))
    classes = metrics.Classes(labels)
    assert classes.chance(partitions).mean() > 0.25
    assert metrics.effective_coverage(*classes.held_out(partitions)).mean() < 0.02


@given(three_runs)
def test_overlaps_are_counts_of_pairs(rows):
    first, second, _ = np.array(rows).T
    expected = Counter(row[:2] for row in rows if min(row[:2]) >= 0)
    assert {(a, b): n for a, b, n in metrics.overlaps(first, second).tolist()} == expected
