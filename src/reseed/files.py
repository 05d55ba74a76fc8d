"""Writing a file whole or not at all, and never over anything of the user's."""

import glob
import hashlib
import os
import re
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import xxhash
from filelock import FileLock

from reseed.cache import Cache, digest
from reseed.errors import ReseedError


def checksum(stream: IO[bytes]) -> str:
    hasher: Any = xxhash.xxh3_128
    return hashlib.file_digest(stream, hasher).hexdigest()  # type: ignore[call-overload]


def checksum_of(path: Path) -> str:
    with path.open("rb") as stream:
        return checksum(stream)


def turn_to_write(path: Path) -> FileLock:
    """Commands that write the same file or folder take turns."""
    return Cache.from_environment().lock(digest("writing", str(path.resolve())))


@contextmanager
def explaining_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise ReseedError(
            f"Cannot write {path} ({error.strerror or error}). Free some space, close it if "
            "another program has it open, or choose another place."
        ) from None


@contextmanager
def replacing(path: Path, overwrite: bool) -> Iterator[IO[bytes]]:
    """An open draft that takes the place of `path` once it is whole."""
    target = path.resolve()
    with explaining_errors(path), turn_to_write(target):
        target.parent.mkdir(parents=True, exist_ok=True)
        before, name = _last_change(target), draft_path(target)
        try:
            with _open_draft(name) as draft:
                yield draft
                draft.seek(0)
                if not overwrite and target.exists() and checksum(draft) != checksum_of(target):
                    raise ReseedError(
                        f"{path} exists, with other contents. Name another file, or add "
                        "overwrite=true."
                    )
                os.fsync(descriptor := draft.fileno())
                if not name.exists():
                    os.link(f"/proc/self/fd/{descriptor}", name, src_dir_fd=descriptor)
            if _last_change(target) != before:
                raise ReseedError(f"Another program has just changed {path}. Try again.")
            if before:
                shutil.copymode(target, name)
            name.replace(target)
        finally:
            name.unlink(missing_ok=True)


def draft_path(target: Path) -> Path:
    """A name beside it that no other command uses. What a killed one left there is removed."""
    for stale in target.parent.glob(f"{glob.escape(target.name)}.{'[0-9a-f]' * 8}.unfinished"):
        shutil.rmtree(stale) if stale.is_dir() else stale.unlink()
    return target.with_name(f"{target.name}.{secrets.token_hex(4)}.unfinished")


def _open_draft(name: Path) -> IO[bytes]:
    """Without a name where the disk allows that, so that even a kill leaves nothing behind."""
    try:
        return os.fdopen(os.open(name.parent, os.O_TMPFILE | os.O_RDWR, 0o666), "w+b")
    except (AttributeError, OSError):
        return name.open("w+b")


def _last_change(path: Path) -> tuple[int, ...]:
    status = path.stat() if path.exists() else None
    return (status.st_ino, status.st_size, status.st_mtime_ns) if status else ()


def file_name(name: str) -> str:
    """`name`, if it is safe as one part of a path; else a safe name that no other shares."""
    safe = re.sub(r'[<>:"/\\|?*\x00-\x1f]|^\.', "_", name)[:80]
    return name if safe == name else f"{safe}-{digest(name)[:6]}"
