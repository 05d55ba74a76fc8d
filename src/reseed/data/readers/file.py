"""A user's file: its format, its bytes, and its errors in the user's terms."""

import bz2
import gzip
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import IO, Any, NamedTuple

from reseed.cache import digest
from reseed.data.table import Table, listing
from reseed.errors import ReseedError, did_you_mean
from reseed.files import checksum_of

# By name, so that a format's libraries are imported only when a file has to be parsed.
READERS = {
    **dict.fromkeys([".csv", ".tsv", ".txt", ".tab"], "text"),
    **dict.fromkeys([".xlsx", ".xls", ".ods"], "spreadsheet"),
    **dict.fromkeys([".parquet", ".pq"], "parquet"),
    ".npy": "npy",
    ".npz": "npz",
    ".h5ad": "h5ad",
    ".mtx": "tenx",
    ".gct": "gct",
    ".cls": "cls",
}
TENX_PART = re.compile(r"(.*)(matrix\.mtx|barcodes\.tsv|(?:features|genes)\.tsv)(\.gz)?")


class Options(NamedTuple):
    label: str | None = None
    transpose: bool | None = None  # whether the file's rows are features
    sheet: str | None = None
    layer: str | None = None
    are_samples: Callable[[Sequence[str]], float] = lambda _: 0  # by the labels, from 0 to 1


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
    def __init__(self, path: Path) -> None:
        self.path = path
        self.compression = path.suffix.lower() if path.suffix.lower() in OPENERS else None
        inner = path.with_suffix("") if self.compression else path
        self.name = inner.stem
        self.format = READERS.get(inner.suffix.lower())
        self.parts = _tenx_parts(path)
        if self.parts:
            self.format = "tenx"
            self.name = (path if path.is_dir() else path.parent).resolve().name

    @property
    def is_slow_to_read(self) -> bool:
        return self.format in ("text", "gct", "spreadsheet")

    @property
    def by_position(self) -> bool:
        """Whether it is a label file that names no samples."""
        return self.format == "cls"

    def open(self) -> IO[bytes]:
        return OPENERS[self.compression](self.path) if self.compression else self.path.open("rb")

    def content_key(self) -> str:
        """A digest of the file's bytes and of the way that they are read."""
        with self._explaining_errors():
            contents = [checksum_of(path) for path in self.parts.values() or [self.path]]
        return digest(contents, self.format, self.compression)

    def read(self, options: Options) -> Table:
        with self._explaining_errors():
            for key, only in ("sheet", "spreadsheet"), ("layer", "h5ad"):
                if getattr(options, key) is not None and self.format != only:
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
        if self.format is None:
            raise ReseedError(
                f"Its name must end in one of {', '.join(READERS)}, and may add "
                f"{', '.join(OPENERS)}. Save it in one of these formats."
            )
        return import_module(f"{__package__}.{self.format}")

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
        except IsADirectoryError:
            raise ReseedError(
                f"{self.path} is a folder, and not one with a single 10x matrix.mtx. "
                "Set data.path to a file in it."
            ) from None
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


def _tenx_parts(path: Path) -> dict[str, Path]:
    """A 10x matrix's files by role, if `path` is one of them or their folder. Else nothing."""
    if path.is_dir():
        matrices = [file for file in path.iterdir() if re.search(r"matrix\.mtx(\.gz)?$", file.name)]
        return _tenx_parts(matrices[0]) if len(matrices) == 1 else {}
    if not (named := TENX_PART.fullmatch(path.name)) or not path.exists():
        return {}
    siblings = (TENX_PART.fullmatch(file.name) for file in sorted(path.parent.iterdir()))
    parts = {
        match[2].split(".")[0].replace("genes", "features"): path.with_name(match[0])
        for match in siblings
        if match and match[1] == named[1]
    }
    return parts if "matrix" in parts else {}
