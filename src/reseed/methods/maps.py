"""What all methods on a lattice share: their errors and their pictures."""

from functools import partial

import numpy as np

from reseed.geometry import Geometry
from reseed.geometry.codebooks import Prototypes
from reseed.lattice import Grid, Lattice
from reseed.methods.base import PrototypeClusterer
from reseed.outputs import Map, Output


class MapClusterer(PrototypeClusterer):
    """A clusterer whose prototypes sit on a lattice. A sample's label is its best matching unit."""

    def measurements(self) -> dict[str, float]:
        return {
            "quantization_error": self.quantization_error_,
            "topographic_error": self.topographic_error_,
            "occupancy": len(np.unique(self.labels_)) / self.lattice_.n_nodes,
            "rows": self.lattice_.rows,
            "columns": self.lattice_.columns,
        }

    def outputs(self) -> tuple[Output, ...]:
        kind = np.array([self.lattice_.hexagonal, self.lattice_.toroidal])
        planes = self._component_planes() if "_component_planes" in vars(self) else ()
        return (Map(self.u_matrix_.astype(np.float32), kind, *planes),)

    def _adopt(self, geometry: Geometry, lattice: Lattice, codebook: Prototypes) -> np.ndarray:
        """Take a trained codebook as the result. Returns the prototypes' Gram matrix."""
        matches, inner_products = codebook.search_bmus()
        distances = np.sqrt(np.maximum(geometry.squared_norms + matches.score, 0))
        self.lattice_, self.labels_ = lattice, matches.best
        self.quantization_error_ = float(distances.mean())
        self.topographic_error_ = float(1 - lattice.touch(matches.best, matches.second).mean())
        self.u_matrix_ = lattice.u_matrix(inner_products)
        self._component_planes = partial(_planes, geometry, lattice, codebook)
        self._compute_centers = codebook.vectors
        return inner_products

    def _let_go_of_data(self) -> None:
        super()._let_go_of_data()
        self.__dict__.pop("_component_planes", None)


class FixedMap(MapClusterer):
    """A map whose settings give its lattice, where a growing one finds its own."""

    grid: Grid
    lattice: str
    toroidal: bool

    @property
    def n_prototypes(self) -> int:
        return self._lattice().n_nodes

    def _lattice(self) -> Lattice:
        return Lattice.parse(self.grid, self.lattice, self.toroidal)


def _planes(geometry: Geometry, lattice: Lattice, codebook: Prototypes) -> tuple[np.ndarray, ...]:
    """Only a study plots these, and finding the features can cost more than the fit."""
    features = geometry.leading_features
    planes = codebook.vectors(features).T.reshape(-1, *lattice.shape)
    return planes.astype(np.float32), features
