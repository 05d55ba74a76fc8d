import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from reseed.analysis.markers import describe_groups


def described(X, groups):
    features = np.array([f"g{i}" for i in range(X.shape[1])])
    return {group["name"]: group for group in describe_groups(X, groups, "abcd", features)}


def test_planted_features_mark_their_groups():
    groups = np.repeat([0, 1, 2, 3, -1], [100, 30, 5, 2, 63])
    X = np.random.default_rng(0).normal(size=(200, 300))
    X[groups == 1, 7] += 4
    X[groups == 1, 8] -= 2
    X[groups == 2, 9] += 6
    X[:, 10] = 3
    found = described(X, groups)
    assert list(found) == ["a", "b", "c"]

    first, second = found["b"]["markers"][:2]
    assert (first["feature"], second["feature"]) == ("g7", "g8")
    assert second["auc"] == pytest.approx(roc_auc_score(groups == 1, X[:, 8]))
    difference = X[groups == 1, 8].mean() - X[groups != 1, 8].mean()
    assert second["effect"] == pytest.approx(difference / X[:, 8].std())
    assert [name for name, _ in found["b"]["panel"][:2]] == ["g7", "g8"]
    assert len(found["b"]["panel"]) <= 5
    assert found["b"]["accuracy"] > 0.9
    assert (found["c"]["markers"][0]["feature"], found["c"]["accuracy"]) == ("g9", None)


def test_a_panel_picked_from_noise_scores_as_chance():
    """Picking its features on all the samples would give about 0.8."""
    rng = np.random.default_rng(0)
    trials = (described(rng.normal(size=(60, 3000)), np.arange(60) % 2) for _ in range(10))
    assert np.mean([found["a"]["accuracy"] for found in trials]) == pytest.approx(0.5, abs=0.07)
