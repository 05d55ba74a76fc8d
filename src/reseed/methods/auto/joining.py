"""One subsample's clusterings: its graph is cut into many pieces, and the pieces are joined."""

import heapq
import math
import random
from collections.abc import Callable, Iterator

import numpy as np
from scipy.sparse import csr_array, triu

from reseed.methods.auto.borders import FOLDS

WEAK_LINK = 0.2  # of a group's strongest: it belongs with a closer neighbour, or with none
GROWTH = 1.1

Measure = Callable[[np.ndarray, np.ndarray], float]


def pieces(graph: csr_array, seed: int) -> np.ndarray:
    """Leiden communities of a few dozen samples, too small to hide a rare group."""
    import igraph

    edges = triu(graph).tocoo()
    network = igraph.Graph(graph.shape[0], np.column_stack([edges.row, edges.col]).tolist())
    igraph.set_random_number_generator(random.Random(seed))
    try:
        resolution = max(3, graph.shape[0] ** 0.5 / 3)
        found = network.community_leiden("modularity", edges.data.tolist(), resolution)
    finally:
        igraph.set_random_number_generator(random)
    return np.array(found.membership)


class Groups:
    """Groups of samples, and the weight of the graph's links between them."""

    def __init__(self, points: np.ndarray, graph: csr_array, labels: np.ndarray) -> None:
        self.points = points
        members = csr_array((np.ones(len(labels)), (labels, np.arange(len(labels)))))
        between = (members @ graph @ members.T).tocoo()
        self.rows = dict(enumerate(np.split(members.indices, members.indptr[1:-1])))
        self.volumes = between.sum(axis=1).tolist()
        self.total = sum(self.volumes)
        self.cores = [*self.rows]  # the piece from which each group has grown
        self.links: dict[int, dict[int, float]] = {group: {} for group in self.rows}
        for a, b, weight in zip(
            *(own.tolist() for own in (*between.coords, between.data)), strict=True
        ):
            if a != b and weight > 0:
                self.links[a][b] = self.links[b][a] = weight

    def ever_coarser(
        self, measure: Measure, levels: np.ndarray, by_links: float
    ) -> Iterator[np.ndarray]:
        """At each level, neighbours that `measure` less are joined, the best linked first."""
        known: dict[tuple[int, ...], float] = {}
        for level in levels.tolist():
            queue = sorted(self._entry(a, b) for a in self.links for b in self.links[a] if a < b)
            while queue:
                _, a, b = heapq.heappop(queue)
                if a not in self.rows or b not in self.rows:
                    continue
                if self.links[a][b] < WEAK_LINK * max(self.links[a].values()):
                    continue
                # A large group that has gained a few samples is not measured again.
                pair = a, self.cores[b], int(math.log(len(self.rows[b]), GROWTH))
                if pair not in known:
                    sides = self.points[self.rows[a]], self.points[self.rows[b]]
                    known[pair] = measure(*sides) if len(sides[0]) >= FOLDS else -np.inf
                if known[pair] * self._isolation(a, b) ** by_links < level:
                    joined = self._join(a, b)
                    for other in self.links[joined]:
                        heapq.heappush(queue, self._entry(joined, other))
            labels = np.empty(len(self.points), np.int32)
            for number, rows in enumerate(self.rows.values()):
                labels[rows] = number
            yield labels

    def _isolation(self, a: int, b: int) -> float:
        """High if few links join them, against what their sizes would give by chance."""
        contact = self.links[a][b] * self.total / (self.volumes[a] * self.volumes[b])
        return max(len(self.rows[a]) / 30, 1) ** 0.5 / (min(contact, 1) + 0.01)

    def _entry(self, a: int, b: int) -> tuple[float, int, int]:
        """The smaller group comes first."""
        a, b = (a, b) if len(self.rows[a]) <= len(self.rows[b]) else (b, a)
        return -self.links[a][b] / (self.volumes[a] * self.volumes[b]) ** 0.5, a, b

    def _join(self, a: int, b: int) -> int:
        joined = len(self.volumes)
        self.cores.append(self.cores[b])
        self.volumes.append(self.volumes[a] + self.volumes[b])
        self.rows[joined] = np.sort(np.concatenate([self.rows.pop(a), self.rows.pop(b)]))
        own = self.links[joined] = {}
        for old in (a, b):
            for other, weight in self.links.pop(old).items():
                if other not in (a, b):
                    own[other] = self.links[other][joined] = own.get(other, 0) + weight
                    del self.links[other][old]
        return joined
