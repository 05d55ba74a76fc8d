"""One reader for each file format. A reader is a module with `read(stream, label) -> Table`."""

import gzip
import hashlib
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any

import xxhash

from reseed.cache import digest
from reseed.data.table import Table
from reseed.errors import ReseedError, did_you_mean

# By name, so that a format's libraries are imported only when a file has to be parsed.
READERS = {".csv": "text", ".tsv": "text", ".txt": "text", ".npz": "npz"}


class DataFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.gzipped = path.suffix.lower() == ".gz"
        inner = path.with_suffix("") if self.gzipped else path
        self.name = inner.stem
        self.reader = READERS.get(inner.suffix.lower())

    def content_key(self) -> str:
        """A digest of the file's bytes and of the way that they are read."""
        hasher: Any = xxhash.xxh3_128
        with self._explaining_errors(), self.path.open("rb") as stream:
            content = hashlib.file_digest(stream, hasher).hexdigest()
        return digest(content, self.reader, self.gzipped)

    def read(self, label: str | None) -> Table:
        with self._explaining_errors():
            if self.reader is None:
                raise ReseedError(
                    f"Its name must end in one of {', '.join(READERS)}, with or without .gz. "
                    "Save it in one of these formats."
                )
            with gzip.open(self.path) if self.gzipped else self.path.open("rb") as stream:
                return import_module(f"{__name__}.{self.reader}").read(stream, label)

    @contextmanager
    def _explaining_errors(self) -> Iterator[None]:
        try:
            yield
        except ReseedError as error:
            raise ReseedError(f"Cannot read {self.path}. {error}") from None
        except FileNotFoundError:
            near = did_you_mean(self.path.name, (file.name for file in self.path.parent.glob("*")))
            raise ReseedError(
                f"There is no file {self.path.absolute()}.{near or ' Check data.path.'}"
            ) from None
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise ReseedError(
                f"{self.path} is cut short or damaged ({error}). Copy or download it again."
            ) from None
        except OSError as error:
            raise ReseedError(
                f"Cannot read {self.path} ({error.strerror}). Set data.path to a readable file."
            ) from None
