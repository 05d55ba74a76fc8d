"""Data and labels that a Python program hands over. They are copied, and never changed."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from reseed.data.layout.roles import Role, role
from reseed.data.names import ANY, Selection, choose
from reseed.data.options import Options
from reseed.data.readers.matrices import by_samples
from reseed.data.readers.parquet import from_frame
from reseed.data.table import Table, are_counted, listing
from reseed.errors import ReseedError

GIVEN_LABELS = "given label"

_held: dict[str, "InMemory"] = {}


@dataclass(frozen=True)
class InMemory:
    """Stands where a `DataFile` does."""

    name: str
    X: Any
    labels: Any  # a column's name, one for each sample, or None
    covariates: Mapping[str, Any] = field(default_factory=dict)  # each with a value for each sample

    is_slow_to_read = False

    def read(self, options: Options) -> Table:
        table = self._labelled(options)
        for name, values in self.covariates.items():
            try:
                table.annotations[name] = labels_for(self.X, values, len(table.ids))
            except ReseedError as error:
                raise ReseedError(f"For the covariate {name!r}, as for labels: {error}") from None
        return table

    def _labelled(self, options: Options) -> Table:
        X, labels = self.X, self.labels
        if isinstance(labels, str):
            columns = getattr(getattr(X, "obs", X), "columns", None)
            if columns is None:
                raise ReseedError(f"X has no column {labels!r}. Give one label for each sample.")
            choose([str(column) for column in columns], labels, "column", "labels")
            return read(X, options._replace(label=labels))
        if labels is None:
            return read(X, options)
        if isinstance(X, pd.DataFrame):  # as a column, since the reader may leave out a row
            frame = X.assign(**{GIVEN_LABELS: labels_for(X, labels, len(X))})
            table = read(frame, options._replace(label=GIVEN_LABELS))
        else:
            table = read(X, options)
            table.labels = labels_for(X, labels, len(table.ids))
        table.label_note = ""
        return table

    def index_type(self, ids: np.ndarray) -> str | None:
        """The type in which the ids stand for X's index once X is gone. None if row numbers do."""
        index = index_of(self.X, ids)
        if index is None or index.equals(pd.RangeIndex(len(ids))):
            return None
        return "int" if index.inferred_type == "integer" and [*map(str, index)] == [*ids] else "str"


@contextmanager
def holding(data: InMemory) -> Iterator[None]:
    """Meanwhile the setting `data.memory` can name it."""
    _held[data.name] = data
    try:
        yield
    finally:
        del _held[data.name]


def held(name: str) -> InMemory:
    if name not in _held:
        raise ReseedError(
            "Data from Python reaches other processes through the cache, and is not there. Raise "
            "RESEED_CACHE_GB, or save the data as a file and use data.path."
        )
    return _held[name]


def read(X: Any, options: Options) -> Table:
    if options.sheet is not None or (options.layer is not None and not hasattr(X, "obs")):
        raise ReseedError("X has no sheets or layers. Leave that setting out.")
    if isinstance(X, pd.DataFrame):
        return from_frame(X, options)
    if hasattr(X, "obs"):
        from reseed.data.readers.h5ad import as_table

        return as_table(X, options)
    matrix = sparse.csr_array(X, copy=True) if sparse.issparse(X) else np.array(X)
    return by_samples(Table.of_matrix(matrix, "X"), options)


def ids_of(frame: pd.DataFrame) -> np.ndarray:
    """The ids that `from_frame` finds, without reading any feature."""
    naming = frame.loc[:, [role(str(name)) in (Role.ID, Role.GENE) for name in frame]]
    return from_frame(
        naming.assign(value=0.5), Options(transpose=False, selection=Selection((ANY,)))
    ).ids


def index_of(X: Any, ids: np.ndarray) -> pd.Index | None:
    """X's own index for the samples that were read from it, so that columns can be assigned."""
    frame = getattr(X, "obs", X)
    if not isinstance(frame, pd.DataFrame):
        return None
    index = frame.index.set_names([None] * frame.index.nlevels)  # a name may be a column's too
    if len(index) > len(ids):
        index = index[np.isin(ids_of(X) if frame is X else index, ids)]
    return index if len(index) == len(ids) else None


def labels_for(X: Any, labels: Any, n_samples: int) -> np.ndarray:
    """As text, in the order of the samples. A Series is matched by its index, all else by place."""
    if isinstance(labels, pd.DataFrame) or getattr(labels, "ndim", 1) != 1:
        raise ReseedError("labels must be a column's name, or one label for each sample.")
    series, has_index = pd.Series(labels), isinstance(labels, pd.Series | Mapping)
    text = pd.Series(np.where(series.isna(), "", np.array(series.astype(str), str)), series.index)
    if has_index and isinstance(X, pd.DataFrame):
        text = _by_index(text, X.index, pd.Index(ids_of(X)))
    elif has_index and hasattr(X, "obs_names"):
        text = _by_index(text, X.obs_names)
    if len(text) != n_samples:
        raise ReseedError(f"There are {len(text):,} labels for {n_samples:,} samples.")
    return text.to_numpy(str)


def _by_index(labels: pd.Series, *samples: pd.Index) -> pd.Series:
    """`samples` are the names by which the samples go: a frame has an index, and may have ids."""
    labels = labels.set_axis(index := labels.index.map(str))
    namings = [names.map(str) for names in samples]
    if index.equals(namings[0]):
        return labels
    names = max(namings, key=lambda names: names.isin(index).sum())
    if not names.isin(index).any():
        if all(name.isdecimal() for name in index):  # row numbers, which name no sample
            return labels
        raise ReseedError(
            f"The index of labels ({listing(index, 3)}) has none of the samples' ids "
            f"({listing(namings[-1], 3)}). To match them by position, pass labels.to_numpy()."
        )
    if index.has_duplicates:
        raise ReseedError("The index of labels repeats an id. Give each sample one label.")
    matched = labels.reindex(names, fill_value="")
    could_be_in_order = len(index) == len(names) and any(
        are_counted(np.array(own, str)) for own in (index, names)
    )
    if could_be_in_order and matched.tolist() != labels.tolist():
        raise ReseedError(
            f"The index of labels ({listing(index, 3)}) and that of the samples "
            f"({listing(names, 3)}) are in different orders, and one of them only counts rows. "
            "To match by position, pass labels.to_numpy(). To match by index, pass "
            "labels.loc[X.index]."
        )
    return matched
