"""The raw table that every reader and built-in set returns."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

CHUNK_CELLS = 2**18


@dataclass
class Table:
    """Numbers as they were read. Preprocessing changes them in place."""

    values: np.ndarray  # (n_samples, n_features); NaN where a cell is missing
    ids: np.ndarray
    features: np.ndarray
    labels: np.ndarray | None = None  # unicode; empty for a sample with no label
    notes: list[str] = field(default_factory=list)

    def chunks(self) -> Iterator[tuple[slice, np.ndarray]]:
        """Views of a few rows at a time, which keep temporary arrays small."""
        step = max(1, CHUNK_CELLS // self.values.shape[1])
        for start in range(0, len(self.values), step):
            rows = slice(start, start + step)
            yield rows, self.values[rows]

    def keep(self, samples: np.ndarray, features: np.ndarray) -> None:
        """Narrow the table to two boolean masks, without a second copy of the matrix."""
        if samples.all() and features.all():
            return
        flat, end = self.values.reshape(-1), 0
        for rows, chunk in self.chunks():
            kept = chunk[samples[rows]].compress(features, axis=1).ravel()
            flat[end : end + kept.size] = kept
            end += kept.size
        self.values = flat[:end].reshape(samples.sum(), features.sum())
        self.ids, self.features = self.ids[samples], self.features[features]
        if self.labels is not None:
            self.labels = self.labels[samples]


def numbered(count: int, prefix: str = "") -> np.ndarray:
    """Names for samples or features that have none, counting from 1."""
    return np.array([f"{prefix}{number}" for number in range(1, count + 1)], dtype=str)


def listing(names: Sequence[str] | np.ndarray, limit: int = 10) -> str:
    """The first few names, quoted, for a note or an error."""
    shown = ", ".join(repr(str(name)) for name in names[:limit])
    return shown if len(names) <= limit else f"{shown} and {len(names) - limit:,} more"
