"""A map whose nodes are merged into a few clusters."""

from reseed.geometry import Geometry
from reseed.geometry.voronoi import GramSums
from reseed.lattice import Grid
from reseed.methods.base import Seed
from reseed.methods.kernels.lloyd import kmeans
from reseed.methods.kmeans import KMeans
from reseed.methods.placement import Placement
from reseed.methods.settings import require_clusters
from reseed.methods.som import SOM
from reseed.outputs import Output

__all__ = ["SuperSOM"]


class SuperSOM(SOM):
    """K-means on the codebook of a `SOM`. A sample takes the cluster of its best node.

    It sets a map beside K-means at the same number of clusters. One seed serves both steps.

    Parameters
    ----------
    n_clusters
        k.
    n_init
        The starts of the K-means. The other parameters are the map's.

    Attributes
    ----------
    labels_ : (n_samples,)
    node_labels_ : (n_nodes,), each node's cluster
    cluster_centers_ : (n_nodes, n_features), the map's prototypes
    """

    version = 1

    def __init__(
        self,
        n_clusters: int = 20,
        *,
        n_init: int = 20,
        grid: Grid = 20,
        lattice: str = "rectangular",
        toroidal: bool = False,
        steps: int | None = None,
        sigma: float | None = None,
        learning_rate: float = 0.5,
        random_state: Seed = None,
    ) -> None:
        super().__init__(
            grid,
            lattice=lattice,
            toroidal=toroidal,
            steps=steps,
            sigma=sigma,
            learning_rate=learning_rate,
            random_state=random_state,
        )
        self.n_clusters = n_clusters
        self.n_init = n_init

    def _check_settings(self, n_samples: int, n_features: int) -> None:
        super()._check_settings(n_samples, n_features)
        require_clusters(self.n_clusters, super().n_prototypes, "nodes of the map")
        self._merger().check(n_samples, n_features)

    @property
    def n_prototypes(self) -> int:
        return self.n_clusters

    def measurements(self) -> dict[str, float]:
        return {"codebook_inertia": self.codebook_inertia_}

    def outputs(self) -> tuple[Output, ...]:
        return ()  # its labels are not nodes, so it yields no map

    def placement(self) -> Placement:
        return Placement(self.cluster_centers_, self.node_labels_)

    def _fit(self, geometry: Geometry) -> None:
        lattice = self._lattice()
        gram = self._adopt(geometry, lattice, self._train(geometry, lattice))
        mean_variance = (gram.diagonal().mean() - gram.mean()) / geometry.n_features
        merger = self._merger()
        self.node_labels_, self.codebook_inertia_, _, _ = kmeans(
            GramSums(gram, self.n_clusters),
            self._rng(),
            self.n_init,
            merger.max_iter,
            merger.tol * mean_variance,
        )
        self.labels_ = self.node_labels_[self.labels_]

    def _merger(self) -> KMeans:
        return KMeans(self.n_clusters, n_init=self.n_init)
