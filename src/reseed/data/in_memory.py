"""Data frames and labels that a Python program hands over."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from reseed.data.readers import Options, parquet
from reseed.data.readers.roles import Role, role
from reseed.data.table import Table, listing
from reseed.errors import ReseedError


def from_frame(frame: pd.DataFrame, options: Options) -> Table:
    """By the rules for the columns of a file."""
    return parquet.from_arrow(pa.Table.from_pandas(storable(frame)), options)


def ids_of(frame: pd.DataFrame) -> np.ndarray:
    """The ids that `from_frame` finds, without reading any feature."""
    naming = frame.loc[:, [role(str(name), None) in (Role.ID, Role.GENE) for name in frame]]
    return from_frame(naming.assign(value=0.5), Options(transpose=False)).ids


def storable(frame: pd.DataFrame) -> pd.DataFrame:
    """Arrow takes no mixed or sparse columns, and only distinct names that are text."""
    frame = frame.set_axis(frame.columns.map(str), axis=1)
    if frame.columns.has_duplicates:
        repeated = frame.columns[frame.columns.duplicated()][0]
        raise ReseedError(f"The frame has several columns called {repeated!r}. Rename them.")
    mixed = dict.fromkeys(frame.select_dtypes(object), "string")
    dense = {n: np.asarray(c) for n, c in frame.items() if isinstance(c.dtype, pd.SparseDtype)}
    return frame.assign(**dense).astype(mixed)


def labels_for(X: Any, labels: Any) -> np.ndarray:
    """As text, in the order of the samples. A Series is matched by its index, all else by place."""
    series = pd.Series(labels)
    text = pd.Series(np.where(series.isna(), "", np.array(series.astype(str), str)), series.index)
    if isinstance(labels, pd.Series) and isinstance(X, pd.DataFrame):
        text = _by_index(text, X.index, pd.Index(ids_of(X)))
    elif isinstance(labels, pd.Series) and hasattr(X, "obs_names"):
        text = _by_index(text, X.obs_names)
    if len(text) != np.shape(X)[0]:
        raise ReseedError(f"There are {len(text):,} labels for {np.shape(X)[0]:,} samples.")
    return text.to_numpy(str)


def _by_index(labels: pd.Series, *samples: pd.Index) -> pd.Series:
    """`samples` are the names by which the samples go: a frame has an index, and may have ids."""
    labels = labels.set_axis(index := labels.index.map(str))
    namings = [names.map(str) for names in samples]
    if index.equals(namings[0]):
        return labels
    names = max(namings, key=lambda names: names.isin(index).sum())
    if not names.isin(index).any():
        if _are_positions(index) or all(map(_are_positions, namings)):
            return labels
        raise ReseedError(
            f"The index of labels ({listing(index, 3)}) has none of the samples' ids "
            f"({listing(namings[-1], 3)}). To match them by position, pass labels.to_numpy()."
        )
    if index.has_duplicates:
        raise ReseedError("The index of labels repeats an id. Give each sample one label.")
    matched = labels.reindex(names, fill_value="")
    could_be_in_order = len(index) == len(names) and any(map(_are_positions, (index, names)))
    if could_be_in_order and matched.tolist() != labels.tolist():
        raise ReseedError(
            f"The index of labels ({listing(index, 3)}) and that of the samples "
            f"({listing(names, 3)}) are in different orders, and one of them only counts rows. "
            "To match by position, pass labels.to_numpy(). To match by index, pass "
            "labels.loc[X.index]."
        )
    return matched


def _are_positions(index: pd.Index) -> bool:
    return index.equals(pd.RangeIndex(len(index)).map(str))
