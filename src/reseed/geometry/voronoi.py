"""Voronoi sums: the sum of the samples in each cell of a partition, kept up to date.

The centres of K-means are these sums, scaled. The prototypes of a batch map are these sums,
smoothed. Only the samples that change cell touch them, which is why late iterations cost so little.
"""

from collections.abc import Callable
from typing import Protocol

import numpy as np
from numba import njit
from scipy.sparse import csr_array

from reseed.geometry.device import CPU, Array, Device, Result
from reseed.geometry.geometry import Geometry
from reseed.geometry.matching import nearest_with_lead
from reseed.geometry.rows import CentredRows, spans
from reseed.parallel import split_among_threads

Smoother = Callable[[np.ndarray], np.ndarray]  # linear, from (n_cells, any) to the same


def voronoi_sums(geometry: Geometry, n_cells: int, *, smoothed: bool = False) -> "VoronoiSums":
    """Empty cells, in the cheaper form. Smoothing costs the more, the longer the sums are."""
    flops_per_sample = geometry.n_features * n_cells / geometry.device.speedup
    if geometry.uses_gram and (not smoothed or 2 * geometry.n_samples < flops_per_sample):
        return GramSums(geometry.gram, n_cells)
    return RowSums(geometry.centred, geometry.squared_norms, n_cells)


def membership(member: np.ndarray, n_cells: int) -> csr_array:
    """(n_cells, n_samples): 1 where the sample is in the cell."""
    placed = np.flatnonzero(member >= 0)
    return csr_array((np.ones(len(placed)), (member[placed], placed)), (n_cells, len(member)))


class VoronoiSums(Protocol):
    """The sums, and centres made of them: centre c is `scale[c]` times the sum of `source[c]`."""

    n_cells: int
    member: np.ndarray  # each sample's cell, or -1 for none yet
    sums: np.ndarray  # a row for each cell
    sample_norms: np.ndarray  # squared, as are all norms here
    device: Device = CPU  # on which `each` makes its products

    def renumber(self, cells: np.ndarray) -> None:
        """Move the samples of each cell c to `cells[c]`."""
        self.member, self.sums = cells[self.member], self.sums[np.argsort(cells)]

    def regroup(self, member: np.ndarray) -> None:
        """Put each sample in this cell."""

    def inner_products(self) -> np.ndarray:
        """(n_cells, n_cells): of the sums with each other."""

    def each(self, smooth: Smoother, use: Callable[[slice, Array], Result]) -> list[Result]:
        """`use(piece, products)` for the smoothed sums' products with each piece of the samples."""

    def with_candidates(self, candidates: np.ndarray, nearest: np.ndarray) -> np.ndarray:
        """(n_candidates, n_samples): the squared distance to each, or `nearest` if that is less."""

    def start(self, seeds: np.ndarray) -> None:
        """Empty the cells, and put a centre on each of these samples."""

    def set_centres(self, source: np.ndarray, scale: np.ndarray, norms: np.ndarray) -> None:
        """Make centres of the present sums. `norms` are those that the centres will have."""

    def move_centres(self, member: np.ndarray, source: np.ndarray, scale: np.ndarray) -> float:
        """Regroup, and make centres of the new sums. Returns their summed squared shift."""

    def nearest(self) -> np.ndarray:
        """Each sample's nearest centre."""

    def distances(self, labels: np.ndarray) -> np.ndarray:
        """Each sample's squared distance to this centre."""

    def frozen(self) -> Callable[[CentredRows], np.ndarray]:
        """What gives the present centres as centred vectors, later."""


class GramSums(VoronoiSums):
    """A sum is its inner products with all samples. Each sample that moves costs n_samples."""

    def __init__(self, gram: np.ndarray, n_cells: int) -> None:
        self.gram, self.n_cells, self.sums = gram, n_cells, np.zeros((n_cells, len(gram)))
        self.sample_norms, self.samples = gram.diagonal().copy(), np.arange(len(gram))
        self.member = np.full(len(gram), -1, np.int32)

    def regroup(self, member: np.ndarray) -> None:
        moved = np.flatnonzero(member != self.member)
        moved = moved[np.lexsort((self.member[moved], member[moved]))]
        given = self.gram, self.sums, moved, self.member, member
        split_among_threads(_move, len(member), len(member) * len(moved), *given)
        self.member = member

    def inner_products(self) -> np.ndarray:
        return _by_cell(self.sums, self.member)

    def each(self, smooth: Smoother, use: Callable[[slice, Array], Result]) -> list[Result]:
        pieces = spans(len(self.gram), self.n_cells, CPU.piece_cells)
        return CPU.map(lambda piece: use(piece, smooth(self.sums[:, piece])), pieces)

    def with_candidates(self, candidates: np.ndarray, nearest: np.ndarray) -> np.ndarray:
        distances, norms = np.empty((len(candidates), len(nearest))), self.sample_norms
        _capped(self.gram, candidates, norms[candidates], norms, nearest, distances)
        return distances

    def start(self, seeds: np.ndarray) -> None:
        self.member = np.full_like(self.member, -1)
        np.take(self.gram, seeds, axis=0, out=self.sums, mode="clip")  # until the centres move
        self.set_centres(np.arange(self.n_cells), np.ones(self.n_cells), self.sample_norms[seeds])

    def set_centres(self, source: np.ndarray, scale: np.ndarray, norms: np.ndarray) -> None:
        self.source, self.scale, self.norms = source, scale, norms

    def move_centres(self, member: np.ndarray, source: np.ndarray, scale: np.ndarray) -> float:
        overlap = scale * np.bincount(member, self._products(member), self.n_cells)  # old with new
        for c in np.flatnonzero(source != np.arange(self.n_cells)):
            products = self._products(np.full_like(member, c))
            overlap[c] = scale[c] * products[member == source[c]].sum()

        if (member != self.member).all():
            self.sums[:], self.member = 0, np.full_like(member, -1)
        self.regroup(member)

        squared_sums = np.bincount(member, self.sums[member, self.samples], self.n_cells)
        norms = scale**2 * squared_sums[source]
        shift = np.maximum(norms + self.norms - 2 * overlap, 0).sum()
        self.set_centres(source, scale, norms)
        return shift

    def nearest(self) -> np.ndarray:
        n = len(self.gram)
        labels, scores = np.empty(n, np.int32), np.full(n, np.inf)
        given = self.sums, self.source, 2 * self.scale, self.norms
        split_among_threads(_nearest, n, self.sums.size, *given, labels, scores)
        return labels

    def distances(self, labels: np.ndarray) -> np.ndarray:
        return np.maximum(self.sample_norms + self.norms[labels] - 2 * self._products(labels), 0)

    def frozen(self) -> Callable[[CentredRows], np.ndarray]:
        member, source, scale = self.member, self.source, self.scale[:, None]
        return lambda rows: rows.combined(membership(member, len(source)).T)[source] * scale

    def _products(self, centre: np.ndarray) -> np.ndarray:
        """<sample i, centre[i]> for every sample."""
        return self.scale[centre] * self.sums[self.source[centre], self.samples]


class RowSums(VoronoiSums):
    """A sum is a vector. A full search costs n_samples x n_cells x n_features.

    A sample is searched again only once the centres have moved by as much as its nearest was
    ahead of the next, which cannot change a label.
    """

    vectors: np.ndarray  # the centres
    labels: np.ndarray  # of the last search
    lead: np.ndarray  # each sample is at least this much nearer to its centre than to any other

    def __init__(self, rows: CentredRows, sample_norms: np.ndarray, n_cells: int) -> None:
        self.rows, self.n_cells, self.sums = rows, n_cells, np.zeros((n_cells, rows.X.shape[1]))
        self.sample_norms, self.device = sample_norms, rows.device
        self.member = np.full(len(rows.X), -1, np.int32)

    def regroup(self, member: np.ndarray) -> None:
        moved = np.flatnonzero(member != self.member)
        gained, lost = (membership(own[moved], self.n_cells) for own in (member, self.member))
        self.sums += self.rows.combined((gained - lost).T, moved)
        self.member = member

    def inner_products(self) -> np.ndarray:
        sums = self.device.put(self.sums)
        return self.device.get(sums @ sums.T)

    def each(self, smooth: Smoother, use: Callable[[slice, Array], Result]) -> list[Result]:
        smoothed = self.device.put(smooth(self.sums))
        return self.rows.each(lambda piece, block: use(piece, smoothed @ block.T), self.n_cells)

    def with_candidates(self, candidates: np.ndarray, nearest: np.ndarray) -> np.ndarray:
        distances, norms = np.empty((len(candidates), len(nearest))), self.sample_norms
        factor, each = self.device.put(self.rows[candidates].T.copy()), np.arange(len(candidates))

        def fill(piece: slice, block: np.ndarray) -> None:
            products = self.device.get(block @ factor).T.copy()
            _capped(products, each, norms[candidates], norms[piece], nearest[piece], products)
            distances[:, piece] = products

        self.rows.each(fill, len(candidates))
        return distances

    def start(self, seeds: np.ndarray) -> None:
        self.member, self.sums = np.full_like(self.member, -1), np.zeros(self.sums.shape)
        self._search_afresh(self.rows[seeds])

    def set_centres(self, source: np.ndarray, scale: np.ndarray, norms: np.ndarray) -> None:
        self._search_afresh(self.sums[source] * scale[:, None])

    def move_centres(self, member: np.ndarray, source: np.ndarray, scale: np.ndarray) -> float:
        self.regroup(member)
        before, self.vectors = self.vectors, self.sums[source] * scale[:, None]
        squared = ((self.vectors - before) ** 2).sum(axis=1)
        self.lead -= (np.sqrt(squared) + np.sqrt(squared.max()))[self.labels]
        return squared.sum()

    def nearest(self) -> np.ndarray:
        self.labels = self.labels.copy()
        if len(unsure := np.flatnonzero(self.lead <= 0)):
            found = nearest_with_lead(self.rows, self.vectors, self.sample_norms, unsure)
            self.labels[unsure], self.lead[unsure] = found
        return self.labels

    def distances(self, labels: np.ndarray) -> np.ndarray:
        def squared(piece: slice, block: np.ndarray) -> np.ndarray:
            difference = block - self.vectors[labels[piece]]
            return np.einsum("ij,ij->i", difference, difference)

        return np.concatenate(CentredRows(self.rows.X, self.rows.mean).each(squared))

    def frozen(self) -> Callable[[CentredRows], np.ndarray]:
        vectors = self.vectors
        return lambda _: vectors

    def _search_afresh(self, vectors: np.ndarray) -> None:
        self.vectors, self.labels = vectors, np.zeros_like(self.member)
        self.lead = np.zeros(len(self.member))


@njit(cache=True, nogil=True)
def _capped(
    products: np.ndarray,
    rows: np.ndarray,
    own_norms: np.ndarray,
    norms: np.ndarray,
    nearest: np.ndarray,
    distances: np.ndarray,
) -> None:
    for trial in range(len(rows)):
        row, out, own = products[rows[trial]], distances[trial], own_norms[trial]
        for j in range(len(norms)):
            out[j] = min(nearest[j], max(own - 2 * row[j] + norms[j], 0.0))


@njit(cache=True, nogil=True)
def _nearest(
    columns: slice,
    sums: np.ndarray,
    source: np.ndarray,
    slope: np.ndarray,
    norms: np.ndarray,
    all_labels: np.ndarray,
    all_scores: np.ndarray,
) -> None:
    labels, scores = all_labels[columns], all_scores[columns]
    for c in range(len(norms)):
        row, offset, factor = sums[source[c]][columns], norms[c], slope[c]
        for i in range(len(row)):
            score = offset - factor * row[i]
            if score < scores[i]:
                scores[i], labels[i] = score, c


@njit(cache=True)
def _by_cell(sums: np.ndarray, member: np.ndarray) -> np.ndarray:
    """(n_cells, n_cells): from the sums' products with the samples, those with each other."""
    inner_products = np.zeros((len(sums), len(sums)))
    for c in range(len(sums)):
        row, target = sums[c], inner_products[c]
        for i, cell in enumerate(member):
            if cell >= 0:
                target[cell] += row[i]
    return inner_products


@njit(cache=True, nogil=True)
def _move(
    columns: slice,
    gram: np.ndarray,
    sums: np.ndarray,
    moved: np.ndarray,
    old: np.ndarray,
    new: np.ndarray,
) -> None:
    """Threads split the columns, so that no sum depends on how many threads there are."""
    done, width = 0, columns.stop - columns.start
    summed = np.empty(width)
    while done < len(moved):
        i, last = moved[done], moved[min(done + 3, len(moved) - 1)]
        row = gram[i][columns]
        if done + 3 < len(moved) and old[i] == old[last] and new[i] == new[last]:
            # Memory is the limit, and it serves four rows at once faster than one by one.
            b, c = gram[moved[done + 1]][columns], gram[moved[done + 2]][columns]
            d = gram[last][columns]
            for j in range(width):
                summed[j] = (row[j] + b[j]) + (c[j] + d[j])
            _transfer(summed, sums, columns, old[i], new[i])
            done += 4
        else:
            _transfer(row, sums, columns, old[i], new[i])
            done += 1


@njit(cache=True, inline="always")
def _transfer(row: np.ndarray, sums: np.ndarray, columns: slice, old: int, new: int) -> None:
    gaining = sums[new][columns]
    if old < 0:
        for j in range(len(row)):
            gaining[j] += row[j]
    else:
        losing = sums[old][columns]
        for j in range(len(row)):
            gaining[j] += row[j]
            losing[j] -= row[j]
