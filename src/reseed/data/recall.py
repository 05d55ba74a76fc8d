"""Finding a study's matrix again. The store does not hold it."""

import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from reseed.cache import Cache
from reseed.data.dataset import Dataset
from reseed.data.loading import load, reload
from reseed.data.names import ANY
from reseed.data.settings import UNRECORDED
from reseed.errors import ReseedError
from reseed.records import DataRecord

FILES = ("path", "label_file")


class DataIsGone(ReseedError):
    pass


def recall(record: DataRecord, path: str | None = None) -> Dataset:
    """From the cache, or else from wherever the file is now. Its labels may have changed."""
    cache, stored = Cache.from_environment(), dict(record.source["settings"])
    if not path and (kept := reload(record.source, cache, with_measured=True)):
        return kept
    for folder in (Path(), Path(record.source["folder"])):  # the study may have moved
        files = {
            key: folder / Path(str(stored[key])).expanduser() for key in FILES if stored.get(key)
        }
        moved = {"path": path, "memory": None} if path else {}
        if dataset := as_recorded(record, stored | files | moved):
            return dataset
    if path:
        raise ReseedError(f"{path} is not the data of this study. Give the file as it was then.")
    if stored.get("memory") or _was_temporary(stored):
        raise DataIsGone(
            "The study's data came from Python, and is no longer in the cache. Call run_study "
            "with it again, which refits nothing."
        )
    raise DataIsGone(
        f"The study's data, {Path(stored.get('path') or record.name).name}, has moved or changed. "
        "Say where it is with data.path=FILE."
    )


def as_recorded(record: DataRecord, settings: dict[str, Any]) -> Dataset | None:
    """The file under the record's own steps, if that gives the record's matrix.

    A file that an earlier version read without a question is tried under each answer.
    """
    settings = settings | UNRECORDED | dict(record.preprocessing)
    if ".cls" in Path(str(settings.get("label_file"))).name.lower():
        settings["label_file"] = None  # the record has the labels, and the file may be refused now
    every_column = {"columns": settings.get("columns") or ANY}
    its_features = {"columns": record.features.tolist(), "transpose": False}
    for answer in ({}, every_column, every_column | {"transpose": False}, its_features):
        with suppress(ReseedError):
            if (dataset := load(settings | answer, Cache.from_environment())).has_matrix_of(record):
                return dataset
    return None


def _was_temporary(settings: dict[str, Any]) -> bool:
    """The `run_study` of 0.1.0, which had no `data.memory`, saved its data in such a file."""
    path = Path(str(settings.get("path")))
    is_saved = "memory" not in settings and path.suffix in (".parquet", ".h5ad", ".npz")
    return is_saved and bool(re.fullmatch(r"tmp\w{8}", path.parent.name))
