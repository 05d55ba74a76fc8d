"""A bounded disk cache of arrays, which processes share through memory maps."""

import json
import os
import shutil
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import xxhash
from filelock import FileLock, Timeout
from platformdirs import user_cache_path

from reseed.errors import Halt, ReseedError

Arrays = Mapping[str, np.ndarray]

DEFAULT_GIGABYTES = 20
CHECKSUMS = "checksums.json"


def digest(*parts: object) -> str:
    """A content hash of arrays and of values that JSON can hold."""
    state = xxhash.xxh3_128()
    for part in parts:
        if isinstance(part, np.ndarray):
            state.update(f"{part.dtype.str}{part.shape}".encode())
            state.update(np.ascontiguousarray(part).reshape(-1).view(np.uint8).data)
        else:
            state.update(json.dumps(part, sort_keys=True).encode() + b"\0")
    return state.hexdigest()


@dataclass(frozen=True)
class Cache:
    """Groups of arrays, each computed once. Past `max_bytes`, the longest unused go first.

    An entry counts only if it matches its checksums, which are written last. Whatever a kill
    or a bad disk leaves behind is therefore computed again, never used.
    """

    folder: Path
    max_bytes: float = DEFAULT_GIGABYTES * 1e9

    @classmethod
    def from_environment(cls) -> "Cache":
        folder = os.environ.get("RESEED_CACHE_DIR") or user_cache_path("reseed")
        gigabytes = os.environ.get("RESEED_CACHE_GB") or DEFAULT_GIGABYTES
        try:
            return cls(Path(folder).expanduser().absolute(), float(gigabytes) * 1e9)
        except ValueError:
            raise ReseedError(
                f"RESEED_CACHE_GB is {gigabytes!r}. Set it to a number of gigabytes, such as 20."
            ) from None

    def get(self, key: str, compute: Callable[[], Arrays]) -> Arrays:
        """The arrays kept under `key`, read-only. On a miss one process computes, others wait."""
        entry = self.folder / "arrays" / key
        with self.lock(key):
            with suppress(OSError, ValueError, EOFError):
                return _read(entry)
            arrays = compute()
            size = sum(array.nbytes for array in arrays.values())
            if size > self.max_bytes:
                return arrays
            self._evict(down_to=self.max_bytes - size)
            _write(entry, arrays)
            del arrays  # or the copy in memory and the mapped one would both be resident
            return _read(entry)

    def find(self, key: str) -> Arrays | None:
        with self.lock(key), suppress(OSError, ValueError, EOFError):
            return _read(self.folder / "arrays" / key)
        return None

    def lock(self, name: str) -> FileLock:
        """A lock between processes, which the system releases if its holder is killed."""
        return FileLock(self.folder / "locks" / name)

    def _evict(self, down_to: float) -> None:
        entries = []
        for entry in self.folder.glob("arrays/*"):
            with suppress(FileNotFoundError):  # another process evicted it first
                size = sum(file.stat().st_size for file in entry.iterdir())
                entries.append((entry.stat().st_mtime, size, entry))
        total = sum(size for _, size, _ in entries)
        for _, size, entry in sorted(entries):
            if total <= down_to:
                break
            with suppress(Timeout), self.lock(entry.name).acquire(blocking=False):
                shutil.rmtree(entry, ignore_errors=True)
                total -= size


def _read(entry: Path) -> Arrays:
    arrays = {}
    for name, checksum in json.loads((entry / CHECKSUMS).read_bytes()).items():
        arrays[name] = np.asarray(np.load(entry / f"{name}.npy", mmap_mode="r"))
        if digest(arrays[name]) != checksum:
            raise ValueError(f"{entry} is damaged")
    os.utime(entry)
    return arrays


def _write(entry: Path, arrays: Arrays) -> None:
    shutil.rmtree(entry, ignore_errors=True)  # new files, so that live memory maps stay whole
    try:
        entry.parent.mkdir(mode=0o700, exist_ok=True)  # it holds the user's data
        entry.mkdir()
        for name, array in arrays.items():
            np.save(entry / f"{name}.npy", array, allow_pickle=False)
        checksums = {name: digest(array) for name, array in arrays.items()}
        (entry / CHECKSUMS).write_text(json.dumps(checksums))
    except OSError as error:
        shutil.rmtree(entry, ignore_errors=True)
        raise Halt(
            f"Could not write to the cache in {entry.parent} ({error}). Free some disk space, "
            "or set RESEED_CACHE_DIR to another folder."
        ) from error
