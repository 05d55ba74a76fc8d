"""A table of samples as a CSV file, or as columns in the `obs` of an .h5ad."""

import io
import shutil
import warnings
from pathlib import Path
from typing import IO

import numpy as np
import pandas as pd

from reseed.data.readers.file import parsing
from reseed.data.table import are_counted, listing
from reseed.errors import ReseedError
from reseed.files import replacing
from reseed.spreadsheet import write_csv

SUFFIXES = ("cluster", "consistency", "consensus", "cluster_jaccard", "rare_group")
SUFFIXES_OF_CHECKS = ("flag", "choices_jaccard")
SUFFIXES_OF_PLACES = ("nearest", "distance", "missing", "row", "column", "territory")
SPARE_BYTES = 2**18


def require_known_ending(path: Path) -> None:
    if path.suffix.lower() not in (".csv", ".h5ad"):
        raise ReseedError(f"Cannot write {path}. End its name in .csv or .h5ad.")


def write_samples(samples: pd.DataFrame, path: Path, prefix: str, overwrite: bool) -> list[str]:
    """Returns notes for the user."""
    if path.suffix.lower() == ".csv":
        with replacing(path, overwrite) as draft:
            write_csv(samples, draft)
        return []
    with replacing(path, overwrite=True) as draft, warnings.catch_warnings(action="ignore"):
        try:
            obs = _read_obs(path) if path.exists() else _bare_obs(samples["id"])
            notes = annotate(obs, samples, prefix, overwrite)
        except ReseedError as error:
            raise ReseedError(f"Cannot add to {path}. {error}") from None
        _copy_with_obs(path, obs, draft)
    return notes


def annotate(obs: pd.DataFrame, samples: pd.DataFrame, prefix: str, overwrite: bool) -> list[str]:
    """Add the samples' columns to `obs`, in place of an earlier export's. Returns notes."""
    columns = samples.set_index("id").add_prefix(f"{prefix}_")
    new = _matched(columns, obs.index)
    names = (f"{prefix}_{suffix}" for suffix in SUFFIXES + SUFFIXES_OF_CHECKS + SUFFIXES_OF_PLACES)
    earlier = [name for name in names if name in obs]
    changed = [
        n for n in earlier if n not in new or not obs[n].astype(str).equals(new[n].astype(str))
    ]
    if changed and not overwrite:
        raise ReseedError(
            f"It has {listing(changed)}, with other contents. Choose another prefix=, or add "
            "overwrite=true."
        )
    obs.drop(columns=earlier, inplace=True)
    for name in new:
        obs[name] = new[name].array
    known = obs.index.isin(columns.index)
    return [] if known.all() else [f"Only {known.sum():,} of its {len(obs):,} ids are among these."]


def _bare_obs(ids: pd.Series) -> pd.DataFrame:
    return pd.DataFrame(index=pd.Index(ids, dtype=object))


def _read_obs(path: Path) -> pd.DataFrame:
    import anndata
    import h5py

    with path.open("rb") as stream, parsing("an AnnData file"), h5py.File(stream) as file:
        if not isinstance(file["obs"], h5py.Group):
            raise ReseedError(
                "It has the layout of anndata 0.6 or before. Read it and write it again with "
                "today's anndata, or write a .csv."
            )
        return anndata.io.read_elem(file["obs"])


def _copy_with_obs(path: Path, obs: pd.DataFrame, draft: IO[bytes]) -> None:
    """HDF5 crashes when it meets a full disk, so it writes only where there is known to be room."""
    import anndata
    import h5py

    alone = io.BytesIO()
    with anndata.settings.override(allow_write_nullable_strings=True):
        with h5py.File(alone, "w") as file:
            anndata.io.write_elem(file, "/", anndata.AnnData(obs=obs))
        if not path.exists():
            draft.write(alone.getvalue())
            return
        with path.open("rb") as original:
            shutil.copyfileobj(original, draft)
        draft.write(bytes(2 * len(alone.getvalue()) + SPARE_BYTES))
        draft.flush()
        with h5py.File(draft, "r+") as file:  # on closing, it gives back the room that is left
            anndata.io.write_elem(file, "obs", obs)


def _matched(columns: pd.DataFrame, ids: pd.Index) -> pd.DataFrame:
    if ids.tolist() != columns.index.tolist():
        known = ids.isin(columns.index)
        # Ids that count from 0 would match those that count from 1, each with its neighbour.
        counted = any(are_counted(own.to_numpy(str)) for own in (ids, columns.index))
        enough = known.all() if counted else known.any()
        if columns.index.has_duplicates or not enough:
            raise ReseedError(
                f"Its samples ({listing(ids.tolist(), 3)}) cannot be matched to these "
                f"({listing(columns.index.tolist(), 3)}). Both need the same, distinct ids."
            )
        columns = columns.reindex(ids)
    return pd.DataFrame({name: _as_scanpy_keeps(column) for name, column in columns.items()}, ids)


def _as_scanpy_keeps(column: pd.Series) -> np.ndarray | pd.Categorical:
    """Clusters are categories of text, or it would plot them as amounts."""
    if pd.api.types.is_float_dtype(column):
        return column.to_numpy(float, na_value=np.nan)
    if column.isna().all():  # no categories cannot be written
        return np.full(len(column), np.nan)
    codes, values = pd.factorize(column, sort=True)
    return pd.Categorical.from_codes(codes, pd.Index(map(str, values), dtype=object))
