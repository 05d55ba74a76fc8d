"""Finding a study's matrix again. The store does not hold it."""

from contextlib import suppress
from pathlib import Path

from reseed import data
from reseed.cache import Cache
from reseed.data import Dataset
from reseed.errors import ReseedError
from reseed.tracking import DataRecord

FILES = ("path", "label_file")


class DataIsGone(ReseedError):
    pass


def clustered(record: DataRecord, path: str | None = None) -> Dataset:
    """The matrix that was clustered: from the cache, or else from the file."""
    cache = Cache.from_environment()
    kept = data.reload(record.source, cache) if record.source and not path else None
    return kept or _from_file(record, path)


def _from_file(record: DataRecord, path: str | None) -> Dataset:
    """This very data set, from wherever its file is now."""
    stored = record.source.get("settings", {})
    if stored.get("path"):
        stored = {"keep_na_labels": True} | stored  # as before there was that key
    for folder in (Path(), Path(record.source.get("folder", ""))):  # the study may have moved
        files = {
            key: folder / Path(str(stored[key])).expanduser() for key in FILES if stored.get(key)
        }
        settings = stored | files | ({"path": Path(path)} if path else {})
        with suppress(ReseedError):
            dataset = data.load(settings, Cache.from_environment())
            if dataset.fingerprint == record.fingerprint:
                return dataset
    if path:
        raise ReseedError(f"{path} is not the data of this study. Give the file as it was then.")
    raise DataIsGone(
        f"The study's data, {Path(stored.get('path') or record.name).name}, has moved or changed. "
        "Say where it is with data.path=FILE."
    )
