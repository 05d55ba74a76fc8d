"""A method whose runs are drawn at random from the kinds that real methods give."""

import numpy as np

KINDS = {
    "noise": lambda n, k, rng: np.full(n, -1),
    "lump": lambda n, k, rng: np.zeros(n, int),
    "lump in noise": lambda n, k, rng: -rng.integers(2, size=n),
    "singles": lambda n, k, rng: np.arange(n),
    "random": lambda n, k, rng: rng.integers(k, size=n),
    "with noise": lambda n, k, rng: rng.integers(-1, k, size=n),
    "one outlier": lambda n, k, rng: (np.arange(n) == 0).astype(int),
    "blocks": lambda n, k, rng: np.arange(n) * k // n,
    "gaps in the numbers": lambda n, k, rng: rng.integers(2, size=n) * (n - 1),
}


class Free:
    def __init__(self, habit=0, random_state=None):
        self.habit, self.random_state = habit, random_state

    def fit_predict(self, X):
        habits = np.random.default_rng(self.habit).choice(list(KINDS), 2)
        rng = np.random.default_rng([self.habit, self.random_state])
        kind = KINDS[rng.choice(habits, p=[0.7, 0.3])]
        return kind(len(X), getattr(self, "n_clusters", 3), rng)


class Fixed(Free):
    def __init__(self, n_clusters=2, habit=0, random_state=None):
        self.n_clusters, self.habit, self.random_state = n_clusters, habit, random_state

    def fit_predict(self, X):
        return np.minimum(super().fit_predict(X), self.n_clusters - 1)
