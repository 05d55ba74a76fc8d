"""The reference library for the online map."""

import minisom
import numpy as np

from reseed.errors import DoesNotFit, ReseedError
from reseed.geometry import Geometry
from reseed.geometry.codebooks import Codebook, RowCodebook
from reseed.lattice import Lattice
from reseed.methods.som import SOM

__all__ = ["MiniSom"]


class MiniSom(SOM):
    """`SOM` with the same settings and results, started and trained by MiniSom itself."""

    version = 1

    def _check_settings(self, n_samples: int, n_features: int) -> None:
        super()._check_settings(n_samples, n_features)
        if self.toroidal:
            raise ReseedError("MiniSom has no torus. Use method=som.")
        if min(n_samples, n_features) < 2:
            raise DoesNotFit(
                f"MiniSom needs two samples and two features, and the data has {n_samples} "
                f"sample(s) and {n_features} feature(s). Use method=som."
            )

    def _train(self, geometry: Geometry, lattice: Lattice) -> Codebook:
        X, seed = geometry.X.astype(np.float64, copy=False), self._integer_seed()
        model = minisom.MiniSom(
            *lattice.shape,
            geometry.n_features,
            sigma=self._first_sigma(),
            learning_rate=self.learning_rate,
            topology=self.lattice,
            random_seed=seed,
        )
        model.pca_weights_init(X)
        steps = self._n_steps(len(X))
        if steps < len(X):  # MiniSom alone would never see the rows past its step count
            order = self._order(len(X), geometry.n_features, np.random.RandomState(seed))
            model.train(X[order], steps)
        else:
            model.train(X, steps, random_order=True)
        weights = model.get_weights().reshape(lattice.n_nodes, -1)
        return RowCodebook(geometry, weights - geometry.centred.mean)

    def _flops_per_cell(self, n_samples: int) -> float:
        return 0
