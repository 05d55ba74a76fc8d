"""The raw table that every reader and built-in set returns."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy import sparse

from reseed.errors import ReseedError
from reseed.memory import require_memory
from reseed.records import numbered

CHUNK_CELLS = 2**18
SPARSE_PARTS = ("data", "indices", "indptr")  # of which a dense matrix has the first


@dataclass
class Table:
    """Numbers as they were read. Preprocessing changes them in place."""

    values: Any  # (n_samples, n_features), dense or sparse; NaN where a cell is missing
    ids: np.ndarray
    features: np.ndarray
    labels: np.ndarray | None = None  # unicode; empty for a sample with no label
    notes: list[str] = field(default_factory=list)
    label_note: str = ""  # where the labels come from, or where they could
    label_name: str | None = None  # of their column
    # What else is known of each sample: text, with "" for nothing, or numbers, with NaN.
    annotations: dict[str, np.ndarray] = field(default_factory=dict)

    @classmethod
    def of_matrix(cls, matrix: Any, what: str) -> "Table":
        """With numbers for names. `what` is how an error calls the matrix."""
        if matrix.ndim != 2 or 0 in matrix.shape or matrix.dtype.kind not in "biuf":
            raise ReseedError(
                f"{what} must be a samples x features matrix of real numbers, but it has shape "
                f"{matrix.shape} and type {matrix.dtype}."
            )
        dtype = np.float32 if np.can_cast(matrix.dtype, np.float32) else np.float64
        ids, features = map(numbered, matrix.shape)
        return cls(matrix.astype(dtype, copy=False), ids, features)

    @classmethod
    def from_arrays(cls, kept: Mapping[str, np.ndarray]) -> "Table":
        """With values of its own, which can be changed."""
        parts = [kept[name].copy() for name in SPARSE_PARTS if name in kept]
        shape = len(kept["ids"]), len(kept["features"])
        values = sparse.csr_array(tuple(parts), shape) if len(parts) > 1 else parts[0]
        table = cls(values, kept["ids"], kept["features"], kept.get("labels"))
        table.notes = kept["notes"].tolist()
        names = kept["annotations"].tolist()
        table.annotations = {name: kept[f"annotation_{i}"] for i, name in enumerate(names)}
        return table

    def arrays(self) -> dict[str, np.ndarray]:
        """For the cache. A sparse matrix must be laid out by rows."""
        own = {"ids": self.ids, "features": self.features, "labels": self.labels}
        own |= {"notes": np.array(self.notes), "annotations": np.array(list(self.annotations))}
        for i, cells in enumerate(self.annotations.values()):
            own[f"annotation_{i}"] = cells.astype(str) if cells.dtype == object else cells
        own |= dict(zip(SPARSE_PARTS, self.numbers, strict=False))
        return {name: array for name, array in own.items() if array is not None}

    @property
    def is_sparse(self) -> bool:
        return sparse.issparse(self.values)

    @property
    def cells(self) -> np.ndarray:
        """The values that are stored, which of a sparse matrix are not the zeros."""
        return self.values.data if self.is_sparse else self.values

    @property
    def numbers(self) -> list[np.ndarray]:
        """The arrays that hold the values, for a digest."""
        own = self.values
        return [own.data, own.indices, own.indptr] if self.is_sparse else [own]

    def chunks(self) -> Iterator[tuple[slice, np.ndarray]]:
        """Views of a few rows at a time, which keep temporary arrays small."""
        step = max(1, CHUNK_CELLS // self.values.shape[1])
        for start in range(0, len(self.values), step):
            rows = slice(start, start + step)
            yield rows, self.values[rows]

    def pieces(self) -> Iterator[np.ndarray]:
        """Views of the stored values, a few at a time."""
        if not self.is_sparse:
            return (chunk for _, chunk in self.chunks())
        cells = self.cells
        return (cells[start : start + CHUNK_CELLS] for start in range(0, len(cells), CHUNK_CELLS))

    def columns(self, places: np.ndarray | list[int]) -> Any:
        """A copy of these features' values."""
        return (self.values.tocsr() if self.is_sparse else self.values)[:, places]

    def turn(self) -> None:
        """Swap samples and features."""
        self.values, self.ids, self.features = self.values.T, self.features, self.ids
        self.annotations = {}

    def densify(self) -> None:
        if self.is_sparse:
            require_room(self.values.shape, self.values.dtype.itemsize)
            self.values = self.values.toarray(order="C")

    def keep(self, samples: np.ndarray | None = None, features: np.ndarray | None = None) -> None:
        """Narrow the table to boolean masks."""
        samples = np.ones(len(self.ids), bool) if samples is None else samples
        features = np.ones(len(self.features), bool) if features is None else features
        if samples.all() and features.all():
            return
        if self.is_sparse or not self.values.flags.c_contiguous:
            matrix = self.values.tocsr() if self.is_sparse else self.values
            self.values = matrix[np.ix_(samples, features)]
        else:  # without a second copy of the matrix
            flat, end = self.values.reshape(-1), 0
            for rows, chunk in self.chunks():
                kept = chunk[samples[rows]].compress(features, axis=1).ravel()
                flat[end : end + kept.size] = kept
                end += kept.size
            self.values = flat[:end].reshape(samples.sum(), features.sum())
        self.ids, self.features = self.ids[samples], self.features[features]
        if self.labels is not None:
            self.labels = self.labels[samples]
        self.annotations = {name: own[samples] for name, own in self.annotations.items()}


def require_room(shape: Sequence[float], bytes_per_cell: float) -> None:
    """For a dense matrix and one working copy."""
    require_memory(
        f"A matrix of {' x '.join(f'{side:,.0f}' for side in shape)}",
        2 * bytes_per_cell * np.prod(shape, dtype=float),
        "Use fewer samples or features. For sparse counts in .h5ad or a 10x folder, "
        "data=single_cell or data.top_features picks features before it fills in the zeros.",
    )


def with_repeats_counted(names: np.ndarray) -> list[tuple[str, int]]:
    """Each name, and how often it came before. Gene symbols repeat."""
    seen: Counter[str] = Counter()
    found = []
    for name in names.tolist():
        found.append((name, seen[name]))
        seen[name] += 1
    return found


def are_counted(names: Sequence[str] | np.ndarray) -> bool:
    """Whether they only count the rows, from 0 or from 1."""
    return any(all(name == str(i) for i, name in enumerate(names, start)) for start in (0, 1))


def listing(names: Sequence[str] | np.ndarray, limit: int = 10) -> str:
    """The first few names, quoted, for a note or an error."""
    shown = ", ".join(repr(str(name)) for name in names[:limit])
    return shown if len(names) <= limit else f"{shown} and {len(names) - limit:,} more"
