import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score

from reseed import metrics

NAN = np.nan


def scores(labels, partition):
    return metrics.class_scores(np.array(labels), np.array(partition))


def test_agreement_by_hand():
    # The table is [[2, 1, 0], [0, 1, 2]]: 2 pairs agree, of 6 and 3; 15 pairs in all.
    nmi, ari = metrics.agreement(np.array([0, 0, 0, 1, 1, 1]), np.array([0, 0, 1, 1, 2, 2]))
    assert nmi == pytest.approx(2 / 3 * np.log(2) / np.sqrt(np.log(2) * np.log(3)))
    assert ari == pytest.approx((2 - 18 / 15) / (4.5 - 18 / 15))


@given(st.lists(st.tuples(*[st.integers(-1, 4)] * 3), min_size=1, max_size=30))
def test_agreement_is_scikit_learns(rows):
    partitions = np.array(rows).T
    nmi, ari = metrics.pairwise_agreement(partitions)
    for a, b in np.ndindex(3, 3):
        pair = partitions[a], partitions[b]
        expected = normalized_mutual_info_score(*pair, average_method="geometric")
        assert nmi[a, b] == pytest.approx(expected, abs=1e-12)
        assert ari[a, b] == pytest.approx(adjusted_rand_score(*pair), abs=1e-12)


def test_ari_does_not_overflow():
    i = np.arange(200_000)
    assert metrics.agreement(i % 2, i // 2 % 2).ari == pytest.approx(-1 / (len(i) - 2))


def test_unlabelled_samples_are_left_out():
    labels, partition = np.array([0, 0, 1, 1, -1, -1, -1]), np.array([0, 0, 1, 1, 0, 0, 0])
    assert metrics.agreement(labels, partition) == (1, 1)
    assert_allclose(metrics.class_scores(labels, partition).purity, [1, 1])


def test_capture_and_purity_by_hand():
    capture, purity, weighted = scores([0, 0, 0, 0, 0, 1, 1, 1, 2], [0, 0, 1, 1, 2, 1, 2, 2, 2])
    assert_allclose(capture, [4 / 5, 2 / 3, 0])
    assert_allclose(purity, [(1 + 2 / 3) / 2, 2 / 4, NAN])
    assert weighted == pytest.approx(6 / 9)


def test_noise_covers_no_class():
    capture, purity, weighted = scores([0, 0, 1, 1, 2, 2], [0, 0, 1, 1, -1, -1])
    assert_allclose(metrics.effective_coverage(capture[None], purity[None]), [1, 1, 0])
    assert weighted == pytest.approx(4 / 6)
    assert_allclose(scores([0, 1], [-1, -1]).capture, [0, 0])


def test_a_tie_goes_to_the_larger_class_then_to_the_first_seen():
    assert_allclose(scores([0, 1, 1], [0, 0, 1]).capture, [0, 1])
    assert_allclose(scores([1, 0], [0, 0]).capture, [0, 1])


def test_coverage_counts_missed_runs_in_capture_but_not_in_purity():
    capture = np.array([[0.8, 0], [0.4, 0], [0, 0]])
    purity = np.array([[1.0, NAN], [0.5, NAN], [NAN, NAN]])
    assert_allclose(metrics.effective_coverage(capture, purity), [0.4 * 0.75, 0])


@pytest.mark.parametrize(
    ("partition", "clusters", "degenerate"),
    [([-1, -1], 0, True), ([3, 3], 1, True), ([3, -1], 1, True), ([0, 7, -1], 2, False)],
)
def test_clusters_are_counted_without_noise(partition, clusters, degenerate):
    assert metrics.count_clusters(np.array(partition)) == clusters
    assert metrics.is_degenerate(np.array(partition)) == degenerate
