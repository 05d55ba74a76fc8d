"""Files in MLflow's artifact store, whether it is a folder or a server."""

import json
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar
from zipfile import BadZipFile

import numpy as np
from mlflow.exceptions import MlflowException
from mlflow.store.artifact.artifact_repository_registry import get_artifact_repository
from mlflow.store.artifact.local_artifact_repo import LocalArtifactRepository

from reseed.records import FORMAT
from reseed.tracking import formats
from reseed.tracking.retries import retrying, with_retries

Record = TypeVar("Record")
UNREADABLE = (OSError, EOFError, ValueError, BadZipFile, zlib.error)


class Artifacts:
    def __init__(self, uri: str, tracking_uri: str) -> None:
        self._repository = get_artifact_repository(uri, tracking_uri)
        self._retrying = with_retries(self._repository, tracking_uri)

    def names(self, folder: str | None = None) -> list[str]:
        return [Path(item.path).name for item in self._retrying.list_artifacts(folder)]

    def upload(self, source: Path, folder: str | None = None) -> None:
        self._retrying.log_artifacts(str(source), folder)

    @contextmanager
    def writing(self, folder: str | None = None) -> Iterator[Path]:
        """A scratch folder whose files are stored on leaving."""
        with tempfile.TemporaryDirectory() as scratch:
            yield Path(scratch)
            self.upload(Path(scratch), folder)

    def load(self, name: str) -> Any:
        """An .npy as an array, an .npz as a dict; None if the file is missing or damaged."""
        with self._fetched(name) as path:
            if path is not None:
                with suppress(*UNREADABLE), path.open("rb") as file:
                    saved = np.load(file)
                    return saved if isinstance(saved, np.ndarray) else dict(saved)
        return None

    @contextmanager
    def _fetched(self, name: str) -> Iterator[Path | None]:
        if isinstance(self._repository, LocalArtifactRepository):  # then it is read in place
            yield Path(self._repository.artifact_dir, name)
        else:
            with tempfile.TemporaryDirectory() as scratch:
                yield retrying()(self._download, name, scratch)

    def _download(self, name: str, scratch: str) -> Path | None:
        try:
            return Path(self._repository.download_artifacts(name, scratch))
        except MlflowException:  # the same for a missing file as for a broken transfer
            folder, _, file = name.rpartition("/")
            listed = self._repository.list_artifacts(folder or None)
            if any(Path(item.path).name == file for item in listed):
                raise
            return None

    def save_record(self, folder: str, name: str, record: Any) -> None:
        """A dataclass as one .npz: its arrays as they are, and the rest as JSON.

        One that is there already is left alone, because another process may be reading it.
        """
        if self.load(f"{folder}/{name}") is not None:
            return
        fields = dict(vars(record))
        arrays = {key: fields.pop(key) for key in [*fields] if isinstance(fields[key], np.ndarray)}
        header = json.dumps({"format": FORMAT, **fields}, default=dict).encode()
        with self.writing(folder) as scratch:
            np.savez_compressed(scratch / name, header=np.array(header), **arrays)

    def load_record(self, folder: str, name: str, kind: type[Record]) -> Record | None:
        if (arrays := self.load(f"{folder}/{name}")) is None:
            return None
        fields = json.loads(arrays.pop("header").item())
        return formats.current(kind, fields.pop("format"), fields | arrays)
