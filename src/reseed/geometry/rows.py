"""A matrix seen centred and in float64, a piece at a time, without a full copy."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numba import njit
from scipy import sparse

from reseed.geometry.device import CPU, Array, Device, Result
from reseed.parallel import split_among_threads

PIECE_CELLS = 2**21
LOPSIDED = 1e6  # a ratio of squared distances
LEAST_PIECE_ROWS = 192  # for a matrix product to run at full speed


def spans(length: int, width: int, cells: int = PIECE_CELLS) -> list[slice]:
    """Slices of `length` rows, each of about `cells` cells when the rows are `width` wide."""
    step = max(cells // width, 1)
    return [slice(start, min(start + step, length)) for start in range(0, length, step)]


def centre_of(X: np.ndarray) -> np.ndarray:
    """The mean, unless wild values drag it so far that rounding would blur the other samples."""
    mean, some = X.mean(axis=0, dtype=np.float64), X[:: len(X) // 15 + 1].astype(np.float64)
    median = np.median(some, axis=0)
    usual = np.median(((some - median) ** 2).sum(axis=1))
    return median if ((mean - median) ** 2).sum() > LOPSIDED * usual > 0 else mean


@dataclass(frozen=True)
class CentredRows:
    """Centring first keeps inner products accurate for data that lies far from the origin."""

    X: np.ndarray
    mean: np.ndarray
    device: Device = CPU

    def __getitem__(self, rows: slice | np.ndarray) -> np.ndarray:
        return CPU.centred_rows(self.X, rows, self.mean, np.float64)

    def block(
        self, rows: slice | np.ndarray, dtype: type = np.float64, spent: Array = None
    ) -> Array:
        """The same on the device, which may use a higher precision than is asked for."""
        X, mean = self._kept
        return self.device.centred_rows(X, rows, mean, dtype, spent)

    def narrowed(self, features: np.ndarray) -> "CentredRows":
        return CentredRows(self.X.take(features, axis=1), self.mean[features])

    def each(
        self,
        function: Callable[[slice, Array], Result],
        width: int = 1,
        rows: np.ndarray | None = None,
        dtype: type = np.float64,
    ) -> list[Result]:
        """`function(piece, its block)` over all rows or some. It makes `width` values per row."""
        width = max(width, self.X.shape[1])
        cells = max(self.device.piece_cells, min(LEAST_PIECE_ROWS * width, self.device.tile_cells))

        def one(piece: slice) -> Result:
            return function(piece, self.block(piece if rows is None else rows[piece], dtype))

        return self.device.map(one, spans(len(self.X if rows is None else rows), width, cells))

    def squared_norms(self) -> np.ndarray:
        return np.concatenate(self.each(lambda _, block: self.device.get((block * block).sum(1))))

    def times(self, right: np.ndarray) -> np.ndarray:
        """X @ right."""
        factor, width = self.device.put(right), right.size // len(right)
        return np.concatenate(self.each(lambda _, block: self.device.get(block @ factor), width))

    def combined(self, coefficients: Any, rows: np.ndarray | None = None) -> np.ndarray:
        """coefficients.T @ X[rows]: a combination of the rows for each column of coefficients."""
        # Prototypes are built from these on first use, when their fit can no longer start again.
        return self.device.attempt(lambda device: self._on(device)._combined(coefficients, rows))

    def _on(self, device: Device) -> "CentredRows":
        return self if device is self.device else replace(self, device=device)

    def _combined(self, coefficients: Any, rows: np.ndarray | None) -> np.ndarray:
        rows = np.arange(len(self.X)) if rows is None else rows
        total = np.zeros((*coefficients.shape[1:], self.X.shape[1]))
        if sparse.issparse(coefficients) and self.device is CPU:
            terms = sparse.csc_array(coefficients)
            given = self.X, self.mean, terms.indptr, rows[terms.indices], terms.data, total
            split_among_threads(_add_terms, len(total), terms.nnz * self.X.shape[1], *given)
            return total
        coefficients = coefficients.tocsr() if sparse.issparse(coefficients) else coefficients
        for piece in spans(len(rows), max(total.shape), self.device.tile_cells):
            total += self.device.get(
                self.device.put(coefficients[piece].T) @ self.block(rows[piece])
            )
        return total

    def gram(self) -> np.ndarray:
        """X @ X.T, computing each mirrored pair of tiles once."""
        gram, cells = np.empty((len(self.X), len(self.X))), self.device.tile_cells
        tiles = spans(len(self.X), max(self.X.shape[1], int(cells**0.5)), cells)
        rows = others = None
        for index, tile in enumerate(tiles):
            rows = self.block(tile, spent=rows)
            own = self.device.get(rows @ rows.T)
            gram[tile, tile] = own if self.device is CPU else (own + own.T) / 2  # as NumPy's is
            for earlier in tiles[:index]:
                others = self.block(earlier, spent=others)
                gram[tile, earlier] = self.device.get(rows @ others.T)
                gram[earlier, tile] = gram[tile, earlier].T
        return gram

    def scatter(self) -> np.ndarray:
        """X.T @ X."""
        cells = min(self.device.tile_cells, max(PIECE_CELLS, self.X.shape[1] ** 2))
        blocks = map(self.block, spans(len(self.X), self.X.shape[1], cells))
        return self.device.get(sum(block.T @ block for block in blocks))

    @cached_property
    def _kept(self) -> tuple[Array, Array]:
        return self.device.keep(self.X), self.device.put(self.mean)


@njit(cache=True, nogil=True)
def _add_terms(
    part: slice,
    X: np.ndarray,
    mean: np.ndarray,
    starts: np.ndarray,
    rows: np.ndarray,
    weights: np.ndarray,
    total: np.ndarray,
) -> None:
    for column in range(part.start, part.stop):
        target = total[column]
        for term in range(starts[column], starts[column + 1]):
            source, weight = X[rows[term]], weights[term]
            for f in range(len(mean)):
                target[f] += weight * (source[f] - mean[f])
