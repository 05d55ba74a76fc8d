"""Every public method, so that a new one is tested without being listed."""

import pytest
from sklearn.base import clone

from reseed import methods

# Only to keep the tests quick, and apt for tiny data. A method that is not here has its defaults.
SMALL = {
    "KMeans": {"n_clusters": 3, "n_init": 2},
    "SOM": {"grid": "3x1", "steps": 300, "sigma": 0.5},
    "BatchSOM": {"grid": "3x2", "epochs": 3, "rounds": 1},
    "MiniSom": {"grid": "2x2", "steps": 100, "sigma": 0.9},
    "SuperSOM": {"n_clusters": 3, "n_init": 2, "grid": 3, "steps": 200},
    "Consensus": {"n_clusters": 3, "n_runs": 3},
    "GapKMeans": {"max_k": 4},
    "AutoCluster": {"n_subsamples": 3},
    "GMM": {"n_components": 3},
    "Spectral": {"n_clusters": 5, "n_neighbors": 6},
    "Leiden": {"n_clusters": 3, "n_neighbors": 5},
    "Hierarchical": {"n_clusters": 3, "distance": "euclidean"},
    "HDBSCAN": {"min_cluster_size": 3},
    "GeSOMTree": {"epochs": 40, "cut": 2.2, "join": 2.2},
    "GeSOMChain": {"epochs": 60, "cut": 2.6, "join": 3.1},
    "GNG": {"max_age": 2, "max_neurons": 50},
    "IGG": {"epochs": 10, "cut": 1.3},
    "GSOM": {"grid": 2},
    "GrowingGrid": {"nodes": 6},
}

PUBLIC = [getattr(methods, name) for name in methods.__all__]
METHODS = [own for own in PUBLIC if methods.Clusterer in own.__mro__[1:]]

every_method = pytest.mark.parametrize(
    "estimator",
    [method(**SMALL.get(method.__name__, {})) for method in METHODS],
    ids=lambda estimator: type(estimator).__name__,
)


def seeded(estimator, seed):
    has_seed = "random_state" in estimator.get_params()
    return clone(estimator).set_params(**{"random_state": seed} if has_seed else {})
