"""Writing results without ever losing anything of the user's, who may have edited the last ones."""

import filecmp
import shutil
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from reseed.data.readers.file import parsing
from reseed.data.table import are_numbered, listing
from reseed.errors import ReseedError
from reseed.spreadsheet import write_csv

SUFFIXES = ("cluster", "consistency", "consensus", "cluster_jaccard", "rare_group")
SUFFIXES_OF_MAPS = ("row", "column", "territory")


def require_known_ending(path: Path) -> None:
    if path.suffix.lower() not in (".csv", ".h5ad"):
        raise ReseedError(f"Cannot write {path}. End its name in .csv or .h5ad.")


def write_samples(samples: pd.DataFrame, path: Path, prefix: str, overwrite: bool) -> list[str]:
    """As a CSV file, or as columns of an .h5ad's `obs`. Returns notes for the user."""
    if path.suffix.lower() == ".h5ad":
        return _annotate(samples.set_index("id").add_prefix(f"{prefix}_"), path, prefix, overwrite)
    with replacing(path, overwrite) as draft:
        write_csv(samples, draft)
    return []


@contextmanager
def replacing(path: Path, overwrite: bool) -> Iterator[Path]:
    """A draft that takes the place of `path` once it is whole."""
    try:
        target = path.resolve()
        target.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=target.parent, prefix=".reseed") as scratch:
            yield (draft := Path(scratch, target.name))
            if not overwrite and target.exists() and not filecmp.cmp(draft, target, shallow=False):
                raise ReseedError(
                    f"{path} exists, with other contents. Name another file, or add overwrite=true."
                )
            draft.replace(target)
    except OSError as error:
        raise ReseedError(
            f"Cannot write {path} ({error.strerror or error}). Free some space, close it if "
            "another program has it open, or choose another place."
        ) from None


def _annotate(columns: pd.DataFrame, path: Path, prefix: str, overwrite: bool) -> list[str]:
    """Only `obs` is rewritten, and in a copy. A file that is not there gets `obs` alone."""
    import anndata
    import h5py

    with replacing(path, overwrite=True) as draft, warnings.catch_warnings(action="ignore"):
        if path.exists():
            shutil.copy(path, draft)
        else:
            anndata.AnnData(obs=pd.DataFrame(index=columns.index.astype(object))).write_h5ad(draft)
        try:
            with parsing("an AnnData file"), h5py.File(draft, "r+") as file:
                if not isinstance(file["obs"], h5py.Group):
                    raise ReseedError(
                        "It has the layout of anndata 0.6 or before. Read it and write it again "
                        "with today's anndata, or write a .csv."
                    )
                obs = anndata.io.read_elem(file["obs"])
                obs = _replaced(obs, _matched(columns, obs.index), prefix, overwrite)
                with anndata.settings.override(allow_write_nullable_strings=True):
                    anndata.io.write_elem(file, "obs", obs)
        except ReseedError as error:
            raise ReseedError(f"Cannot add to {path}. {error}") from None
    known = obs.index.isin(columns.index)
    return [] if known.all() else [f"Only {known.sum():,} of its {len(obs):,} ids are among these."]


def _matched(columns: pd.DataFrame, ids: pd.Index) -> pd.DataFrame:
    if ids.tolist() != columns.index.tolist():
        known = ids.isin(columns.index)
        # Mere numbers would match others that count from 0, and shift every cluster by one.
        enough = known.all() if are_numbered(columns.index.to_numpy(str)) else known.any()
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
    codes, values = pd.factorize(column, sort=True)
    return pd.Categorical.from_codes(codes, pd.Index(map(str, values), dtype=object))


def _replaced(obs: pd.DataFrame, new: pd.DataFrame, prefix: str, overwrite: bool) -> pd.DataFrame:
    names = (f"{prefix}_{suffix}" for suffix in SUFFIXES + SUFFIXES_OF_MAPS)
    earlier = [name for name in names if name in obs]
    changed = [
        n for n in earlier if n not in new or not obs[n].astype(str).equals(new[n].astype(str))
    ]
    if changed and not overwrite:
        raise ReseedError(
            f"It has {listing(changed)}, with other contents. Choose another prefix=, or add "
            "overwrite=true."
        )
    return obs.drop(columns=earlier).assign(**{name: new[name].array for name in new})
