"""A matrix seen centred and in float64, a piece at a time, without a full copy."""

from dataclasses import dataclass

import numpy as np

PIECE_CELLS = 2**21
TILE_CELLS = 2**24  # larger, because each tile of a Gram matrix is converted many times


def spans(length: int, width: int, cells: int = PIECE_CELLS) -> list[slice]:
    """Slices of `length` rows, each of about `cells` cells when the rows are `width` wide."""
    step = max(cells // width, 1)
    return [slice(start, min(start + step, length)) for start in range(0, length, step)]


@dataclass(frozen=True)
class CentredRows:
    """Centring first keeps inner products accurate for data that lies far from the origin."""

    X: np.ndarray
    mean: np.ndarray

    def __getitem__(self, rows: slice | np.ndarray) -> np.ndarray:
        return np.subtract(self.X[rows], self.mean, dtype=np.float64)

    def narrowed(self, features: np.ndarray) -> "CentredRows":
        return CentredRows(self.X[:, features], self.mean[features])

    def pieces(self, cells: int = PIECE_CELLS) -> list[slice]:
        return spans(len(self.X), self.X.shape[1], cells)

    def times(self, right: np.ndarray) -> np.ndarray:
        """X @ right."""
        return np.concatenate([self[piece] @ right for piece in self.pieces()])

    def combined(self, coefficients: np.ndarray, rows: np.ndarray | None = None) -> np.ndarray:
        """coefficients.T @ X[rows]: a combination of the rows for each column of coefficients."""
        rows = np.arange(len(self.X)) if rows is None else rows
        pieces = spans(len(rows), self.X.shape[1], TILE_CELLS)
        return np.asarray(sum(coefficients[piece].T @ self[rows[piece]] for piece in pieces))

    def gram(self) -> np.ndarray:
        """X @ X.T, computing each mirrored pair of tiles once."""
        gram = np.empty((len(self.X), len(self.X)))
        tiles = self.pieces(TILE_CELLS)
        for index, tile in enumerate(tiles):
            rows = self[tile]
            np.matmul(rows, rows.T, out=gram[tile, tile])
            for earlier in tiles[:index]:
                np.matmul(rows, self[earlier].T, out=gram[tile, earlier])
                gram[earlier, tile] = gram[tile, earlier].T
        return gram

    def scatter(self) -> np.ndarray:
        """X.T @ X."""
        return np.asarray(sum(rows.T @ rows for rows in map(self.__getitem__, self.pieces())))
