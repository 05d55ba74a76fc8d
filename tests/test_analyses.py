"""The statistics over runs, on partitions made by hand."""

import pickle
from dataclasses import FrozenInstanceError, replace
from types import SimpleNamespace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.stats import mannwhitneyu

from reseed import metrics, valleys
from reseed.analysis import Options, Runs, Source, analyse
from reseed.analysis.bootstrap import Bootstrap
from reseed.analysis.replicates import PARTNERS, pairs_of
from reseed.cache import digest
from reseed.lattice import Lattice
from reseed.outputs import Tree
from reseed.records import DataRecord, RunIdentity, StoredRun
from reseed.report import findings
from reseed.report.advice import advice
from reseed.result import robustness, tables
from reseed.result.answer import Verdict

LABELS = np.repeat([0, 1, 2, 3], [60, 30, 20, 10]).astype(np.int32)
NAMES = np.arange(len(LABELS)).astype(str)
DATA = DataRecord("data", "data", "data", "test", False, {}, [], list("abcd"), NAMES, NAMES, LABELS)


def measure(key, data, compute):
    """The first four samples lie apart from their class."""
    centres = 20 * np.eye(5)[np.where(np.arange(120) < 4, 4, LABELS)]
    return compute(SimpleNamespace(X=centres + np.random.default_rng(0).normal(size=(120, 5))))


def study(key=0, **methods):
    """From each method's partitions."""
    partitions = {}
    for method, own in methods.items():
        for seed, partition in enumerate(own):
            run_key = digest(method, key, seed)
            identity = RunIdentity(run_key, method, "data", method, "k=4", seed, False)
            scores = {"prototypes": 8 if method == "wide" else 4, "fit_seconds": 1 + seed}
            scores |= metrics.run_scores(partition, None, [])
            partitions[StoredRun(identity, "", 0, {}, scores, {}, "")] = partition

    def outputs(run):
        stored = partitions[run].max() + 1
        tree = Tree.of_one_cluster(len(LABELS))
        evidence = {"jaccards": np.ones(stored), "lie_apart": np.ones(stored, bool)}
        return (replace(tree, **evidence),) * (run.identity.method == "auto")

    source = Source("test", None, [], list(partitions), partitions.get, outputs)
    runs = Runs("test", DATA, {"data": DATA}, [source], measure, valleys.Valleys)
    return analyse(runs, Options(markers=False))


def configuration(partitions, key=0):
    return study(key, a=partitions).configurations[0]


def answers(result):
    return [own.answer for own in advice(result).values()][1:]


def noisy(runs, most, seed=0, truth=LABELS):
    """Copies of the truth, each with its own share of samples scattered."""
    rng = np.random.default_rng(seed)
    scattered = rng.random((runs, len(truth))) < rng.uniform(0, most, (runs, 1))
    return np.where(scattered, rng.integers(4, size=scattered.shape), truth)


def test_a_run_drawn_twice_is_not_paired_with_itself():
    pairs = replace(pairs_of(noisy(3, 0.5)), scores={"ari": np.array([0.2, 0.5, 0.8])})
    counts = np.array([[2.0, 1, 0], [1, 1, 1], [2, 1, 1]])
    assert_allclose(pairs.mean("ari", counts), [0.2, 0.5, 2.2 / 5])


def test_many_runs_are_paired_with_few_each_and_give_the_same_mean():
    partitions = noisy(1000, 0.5)
    many, every = configuration(partitions), metrics.pairwise_agreement(partitions).ari
    assert set(np.bincount(many.pairs.runs.ravel())) == {2 * PARTNERS}
    low, high = many.estimates["ari"].interval
    assert many.scores("ari").mean() == pytest.approx(every.mean(), abs=(high - low) / 8)
    assert high - low == pytest.approx(4 * 2 * every.mean(axis=0).std() / 1000**0.5, rel=0.15)


def test_random_clusters_are_not_recommended_for_rare_classes_and_small_true_ones_are():
    def answer(partitions):
        return answers(study(a=partitions))[1]

    rng = np.random.default_rng(0)
    assert sum(answer(rng.integers(30, size=(8, 120))) != "none" for _ in range(20)) <= 1
    assert answer(LABELS * 10 + rng.integers(9, size=(8, 120))) == "a k=4"


def test_a_configuration_that_mostly_finds_nothing_does_not_win_on_the_rest():
    mostly = [LABELS, LABELS, *np.zeros((3, 120), int)]
    assert answers(study(mostly=mostly, b=noisy(5, 0.5)))[0] == "b k=4"


@pytest.mark.parametrize("runs", [5, 25])
def test_equal_methods_rarely_beat_each_other_where_mann_whitney_often_says_so(runs):
    claims = paper_claims = 0
    for trial in range(100):
        a, b = study(
            trial, **{m: noisy(runs, 0.5, [trial, ord(m) - 97]) for m in "ab"}
        ).configurations
        first, second = (c.estimates["ari"] for c in (a, b))
        claims += first.beats(second) or second.beats(first)
        paper_claims += mannwhitneyu(a.scores("ari"), b.scores("ari")).pvalue < 0.05
    assert claims <= 10
    assert paper_claims > 20


@pytest.mark.parametrize("runs", [5, 8])
def test_intervals_on_few_runs_cover_the_truth(runs):
    truth = configuration(noisy(600, 0.5)).scores("label_ari").mean()
    trials = (configuration(noisy(runs, 0.5, trial), trial) for trial in range(1, 151))
    intervals = np.array([c.estimates["label_ari"].interval for c in trials])
    assert np.mean((intervals[:, 0] < truth) & (truth < intervals[:, 1])) > 0.9


def test_a_list_of_the_samples_wins_nothing_and_its_coverage_is_chance():
    both = study(singles=[np.arange(len(LABELS))] * 5, b=noisy(5, 0.3))
    singles = both.configurations[1].recovery
    assert_allclose([singles.coverage, singles.chance], 1)
    assert_allclose(singles.held_out, 0)
    assert [c.method for c in both.ranked] == ["b"]
    assert both.ranked[0].recovery.chance[3] < 0.05


def test_a_real_difference_is_found_and_said():
    lumped = np.minimum(LABELS, 2)
    both = study(good=noisy(12, 0.05, truth=lumped), poor=noisy(12, 0.9, truth=LABELS.clip(0, 1)))
    good, poor = both.configurations
    row = robustness.comparisons(both).set_index("score").loc["ari"]
    assert (row.a, row.b, row.a_beats_b) == ("good k=4", "poor k=4", True)
    assert row.rank_biserial == pytest.approx(
        np.sign(good.scores("ari")[:, None] - poor.scores("ari")).mean()
    )
    said = {question: " ".join(text) for question, text in findings.findings(both)}
    assert said["What changes least with the seed?"].startswith(
        "good k=4 has the highest pairwise ARI"
    )
    assert "holds when the runs are resampled" in said["What changes least with the seed?"]
    assert "for 'd' (at best" in said["Which classes does nothing recover?"]


def test_few_runs_give_no_interval_and_no_claim():
    few = study(a=noisy(3, 0.05), b=noisy(3, 0.9))
    assert tables.stability(few)["ari_low"].isna().all()
    assert not robustness.comparisons(few)["a_beats_b"].any()
    assert "at least 5 seeds" in " ".join(findings.findings(few)[0].sentences)


def test_degenerate_runs_win_nothing():
    both = study(lump=np.zeros((6, len(LABELS)), int), b=noisy(6, 0.5))
    assert findings.findings(both)[0].sentences[0].startswith("b k=4")
    assert "lump k=4 (6 of 6)" in " ".join(findings.cautions(both))
    assert answers(both)[:2] == ["b k=4", "b k=4"]


def test_convergence_predicts_the_error_of_new_seeds():
    table = robustness.convergence(study(a=noisy(40, 0.5))).set_index("seeds")
    fresh = [configuration(noisy(20, 0.5, seed)).scores("ari").mean() for seed in range(60)]
    assert table["ari_error"][20] == pytest.approx(np.std(fresh), rel=0.3)
    assert table["ari_std"][40] == pytest.approx(0, abs=1e-12)


def test_a_result_cannot_be_changed_even_after_pickling():
    result = study(a=noisy(5, 0.1), b=noisy(5, 0.5))
    expected = result.clusters
    for own in (result, pickle.loads(pickle.dumps(result))):
        c = own.recommended["reproducible"]
        assert c in own.configurations
        with pytest.raises(FrozenInstanceError):
            own.groups = []
        for container, key in (own.focus, 0), (own.rankings, "ari"), (c.runs[0].metrics, "ari"):
            with pytest.raises(TypeError):
                container[key] = None
        for array in (own.data.labels, c.partition, c.scores("ari"), c.estimates["ari"].draws):
            with pytest.raises(ValueError, match="read-only"):
                array[0] = 0
        own.clusters.drop(columns="id", inplace=True)
        assert own.clusters.equals(expected)


def test_a_rare_group_is_found_however_many_configurations_there_are():
    coarse, planted = np.minimum(LABELS, 2), np.where(np.arange(120) < 4, 4, LABELS)
    methods = {f"m{number:02}": [coarse] * 3 for number in range(70)}
    result = study(**methods, narrow=[planted] * 3, wide=[planted] * 3)
    assert [group.samples.tolist() for group in result.groups] == [[0, 1, 2, 3]]


def test_a_part_of_a_larger_cluster_is_no_rare_group_and_a_group_has_its_clusters_number():
    cut = np.where(np.arange(120) < 4, 4, LABELS)
    cut[60:65] = 5
    result = study(narrow=[cut] * 3, wide=[cut] * 3)
    assert [(group.number, len(group.samples)) for group in result.groups] == [(4, 4)]
    assert "Rare and stable: cluster 4." in advice(result)["answer"].reasons


def test_runs_of_auto_without_clusters_abstain_unless_they_are_most():
    one, lopsided = np.zeros(120, int), (LABELS == 3).astype(int)
    few = study(auto=[LABELS] * 3 + [one] * 2)
    assert few.answer.verdict is Verdict.RELIABLE
    assert "2 of 4 runs found no clusters" in " ".join(advice(few)["answer"].reasons)
    assert study(other=[LABELS] * 3 + [one] * 2).answer.verdict is not Verdict.RELIABLE
    own = study(auto=[lopsided] * 3 + [one] * 2).answer
    refuted = replace(own.configuration.trust, degenerate=np.array([True, True, False]))
    own = replace(own, configuration=replace(own.configuration, trust=refuted))
    assert own.verdict is Verdict.UNRELIABLE


def test_an_interval_stays_within_its_measures_range():
    runs, values = Bootstrap(configuration(noisy(5, 0.1)).identity, 5), np.array([0, 0, 0, 0, 0.1])
    assert runs.mean(values, "topographic_error").interval[0] == 0
    assert runs.mean(values, "label_ari").interval[0] < 0


def test_cost_by_hand():
    table = tables.cost(study(a=noisy(3, 0.1), b=noisy(7, 0.1)))
    assert table[["seconds_mean", "relative", "total_seconds"]].to_numpy().tolist() == [
        [2, 1, 6],
        [4, 2, 28],
    ]


def test_calibrated_regions_reach_across_empty_nodes():
    labels, nodes = np.array([0, 0, 0, 1, 0]), np.array([0, 0, 3, 4, 7])
    counts, dominant, _ = metrics.Classes(labels).dominance(nodes, 8)
    owner, best, held = metrics.regions(counts, dominant, Lattice(1, 8))
    assert (owner.tolist(), held.tolist()) == ([0, 0, 0, 0, 1, 1, 0, 0], [3, 1])
    assert np.flatnonzero(best[0]).tolist() == [0, 1, 2, 3]


def test_territories_connect_along_edges_only():
    # One sample on each node of a 3 x 4 map. Class 2 shares a node, and dominates none.
    owners = [0, 0, 0, 1,
              1, 1, 1, 0,
              0, 1, 1, 1]  # fmt: skip
    labels, nodes = np.array([*owners, 2]), np.array([*range(12), 0])
    dominant = metrics.Classes(labels).dominance(nodes).dominant
    coherence, aspect_ratio = metrics.territories(dominant, 3, Lattice(3, 4))
    assert_allclose(coherence, [3 / 5, 6 / 7, np.nan])
    assert_allclose(aspect_ratio, [3, 2, np.nan])
