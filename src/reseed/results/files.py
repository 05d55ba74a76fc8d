"""Writing results without ever losing a file of the user's."""

import shutil
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from reseed.data.readers.file import parsing
from reseed.data.table import listing
from reseed.errors import ReseedError
from reseed.spreadsheet import write_csv

OUR_COLUMNS = {"id", "cluster", "consistency", "consensus", "cluster_jaccard", "rare_group"}
OUR_COLUMNS |= {"row", "column", "territory"}


def require_known_ending(path: Path) -> None:
    if path.suffix.lower() not in (".csv", ".h5ad"):
        raise ReseedError(f"Cannot write {path}. End its name in .csv or .h5ad.")


def write_samples(samples: pd.DataFrame, path: Path, prefix: str) -> None:
    """As a CSV file, or as columns of an .h5ad's `obs`."""
    if path.suffix.lower() == ".h5ad":
        _annotate(samples.set_index("id").add_prefix(f"{prefix}_"), path)
    else:
        with replacing(path, _is_our_table) as draft:
            write_csv(samples, draft)


@contextmanager
def replacing(path: Path, is_ours: Callable[[Path], bool]) -> Iterator[Path]:
    """A draft that takes the place of `path` once it is whole."""
    try:
        if path.exists() and not is_ours(path):
            raise ReseedError(f"{path} exists, and is not as reseed wrote it. Choose another name.")
        target = path.resolve()
        target.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=target.parent, prefix=".reseed") as scratch:
            yield (draft := Path(scratch, target.name))
            draft.replace(target)
    except OSError as error:
        raise ReseedError(
            f"Cannot write {path} ({error.strerror or error}). Free some space, close it if "
            "another program has it open, or choose another place."
        ) from None


def _is_our_table(path: Path) -> bool:
    with path.open("rb") as file:
        header = file.readline(1000).decode("utf-8", "replace").strip()
    return header.startswith("\ufeffid,cluster") and set(header[1:].split(",")) <= OUR_COLUMNS


def _annotate(columns: pd.DataFrame, path: Path) -> None:
    """Only `obs` is rewritten, and in a copy. A file that is not there gets `obs` alone."""
    import anndata
    import h5py

    with replacing(path, lambda _: True) as draft, warnings.catch_warnings(action="ignore"):
        if path.exists():
            shutil.copy(path, draft)
        else:
            anndata.AnnData(obs=pd.DataFrame(index=columns.index.astype(object))).write_h5ad(draft)
        try:
            with parsing("an AnnData file"), h5py.File(draft, "r+") as file:
                obs = _joined(anndata.io.read_elem(file["obs"]), columns)
                with anndata.settings.override(allow_write_nullable_strings=True):
                    anndata.io.write_elem(file, "obs", obs)
        except ReseedError as error:
            raise ReseedError(f"Cannot add to {path}. {error}") from None


def _joined(obs: pd.DataFrame, columns: pd.DataFrame) -> pd.DataFrame:
    if obs.index.tolist() != columns.index.tolist():
        if columns.index.has_duplicates or not obs.index.isin(columns.index).any():
            raise ReseedError(
                f"Its samples ({listing(obs.index.tolist(), 3)}) cannot be matched to these "
                f"({listing(columns.index.tolist(), 3)}). Both need the same, distinct ids."
            )
        columns = columns.reindex(obs.index)
    prefix = str(columns.columns[0]).removesuffix("cluster")
    obs = obs.drop(columns=[prefix + name for name in OUR_COLUMNS], errors="ignore")
    for name, column in columns.items():
        if pd.api.types.is_float_dtype(column):
            obs[name] = column.to_numpy(float, na_value=float("nan"))
        else:  # categories of text, as scanpy keeps and plots its own clusters
            codes, values = pd.factorize(column, sort=True)
            obs[name] = pd.Categorical.from_codes(codes, pd.Index(map(str, values), dtype=object))
    return obs
