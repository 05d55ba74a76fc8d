"""A user's file: its format, its bytes, and its errors in the user's terms."""

import bz2
import gzip
import lzma
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module
from itertools import takewhile
from pathlib import Path
from types import ModuleType
from typing import IO, Any

from reseed.cache import digest
from reseed.data.options import Options
from reseed.data.readers.formats import READERS, ending, locate, uncompressed
from reseed.data.table import Table, listing
from reseed.errors import ReseedError, did_you_mean
from reseed.files import checksum_of

FORMATS_WITH = {"sheet": ("spreadsheet",), "layer": ("h5ad", "cell_ranger", "loom", "rds")}


def _only_member(path: Path) -> IO[bytes]:
    archive = zipfile.ZipFile(path)
    names = [name for name in archive.namelist() if not name.startswith("__MACOSX/")]
    if len(names) != 1:
        raise ReseedError(
            f"It holds {len(names)} files ({listing(names)}). Unpack it, and name one."
        )
    return archive.open(names[0])


OPENERS: dict[str, Callable[[Path], Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zip": _only_member,
}


class DataFile:
    """Or a folder of files, which `path` may also give as a pattern with `*`."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.compression = path.suffix.lower() if path.suffix.lower() in OPENERS else None
        self.format, self.parts = locate(path)
        inner = uncompressed(path)
        self.name = inner.stem if ending(path) in READERS or self.format == "text" else inner.name
        if self.format in ("tenx", "folder"):
            self.name = self.folder.resolve().name

    @property
    def folder(self) -> Path:
        """The one that holds its parts."""
        fixed = Path(*takewhile(lambda part: "*" not in part, self.path.parts))
        return fixed if fixed.is_dir() else self.path.parent

    @property
    def is_slow_to_read(self) -> bool:
        return self.format in ("text", "gct", "spreadsheet", "rds", "folder")

    @property
    def is_cytometry(self) -> bool:
        return any(ending(part) == ".fcs" for part in self.parts)

    @property
    def by_position(self) -> bool:
        """Whether it is a label file that names no samples."""
        return self.format == "cls"

    def open(self) -> IO[bytes]:
        return OPENERS[self.compression](self.path) if self.compression else self.path.open("rb")

    def content_key(self) -> str:
        """A digest of the file's bytes and of the way that they are read."""
        with self._explaining_errors():
            if self.format != "folder":
                return digest([*map(checksum_of, self.parts)], self.format, self.compression)
            members = self._reader().members(self)  # whose names become the samples'
            named = [str(own.path.relative_to(self.folder)) for own in members]
            return digest([own.content_key() for own in members], named)

    def read(self, options: Options) -> Table:
        with self._explaining_errors():
            for key, formats in FORMATS_WITH.items():
                if getattr(options, key) is not None and self.format not in formats:
                    raise ReseedError(f"It has no {key}s. Leave out data.{key}.")
            return self._reader().read(self, options)

    def rows(self) -> list[list[str]]:
        """The cells of a label file, as typed."""
        with self._explaining_errors():
            if not hasattr(self._reader(), "rows"):
                raise ReseedError(
                    "A label file must be delimited text, a spreadsheet, .h5ad or .cls."
                )
            if not (rows := self._reader().rows(self)):
                raise ReseedError("It is empty. Give a table of sample ids and labels.")
            return rows

    def _reader(self) -> ModuleType:
        return import_module(f"{__package__}.{self.format}")

    @contextmanager
    def _explaining_errors(self) -> Iterator[None]:
        try:
            yield
        except ReseedError as error:
            if not hasattr(error, "file"):  # or it names one of this folder's files already
                error.args = (f"Cannot read {self.path}. {error.args[0]}", *error.args[1:])
                vars(error)["file"] = self.path
            raise
        except FileNotFoundError:
            near = did_you_mean(self.path.name, (file.name for file in self.path.parent.glob("*")))
            raise ReseedError(
                f"There is no file {self.path.absolute()}.{near or ' Check data.path.'}"
            ) from None
        except IsADirectoryError:
            raise ReseedError(f"{self.path} is an empty folder. Check data.path.") from None
        except (EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, OSError) as error:
            if reason := getattr(error, "strerror", None):
                raise ReseedError(
                    f"Cannot read {self.path} ({reason}). Set data.path to a readable file."
                ) from None
            raise ReseedError(
                f"{self.path} is cut short or damaged ({error}). Copy or download it again."
            ) from None


@contextmanager
def parsing(kind: str) -> Iterator[None]:
    """Around a library's parser, which may raise anything at a damaged file."""
    try:
        yield
    except (ReseedError, MemoryError):
        raise
    except Exception as error:
        reason = next(iter(str(error).splitlines()), type(error).__name__)
        raise ReseedError(
            f"It is empty, cut short or not {kind} ({reason}). Save or download it again."
        ) from None
