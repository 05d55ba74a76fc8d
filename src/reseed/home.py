"""A place for caches where the home folder cannot be written to, as in many containers."""

import os
import sys
import tempfile
from contextlib import suppress
from pathlib import Path


def provide_cache_folders() -> None:
    """numba refuses to load a kernel that it has nowhere to keep, and matplotlib complains.

    Both, and reseed's own cache, follow these variables, which workers inherit.
    """
    if sys.platform != "linux":
        return
    caches, settings = (
        _folder("XDG_CACHE_HOME", "~/.cache"),
        _folder("XDG_CONFIG_HOME", "~/.config"),
    )
    with suppress(OSError):  # not even a temporary folder: whatever needs one will say so
        # A job that inherits the stand-in may be on another machine, and must check it there.
        if caches.name == _stand_in_name() or not _can_write(caches / "reseed", caches / "numba"):
            os.environ["XDG_CACHE_HOME"] = str(_stand_in())
        if not _can_write(settings / "matplotlib"):
            os.environ.setdefault("MPLCONFIGDIR", str(_stand_in() / "matplotlib"))


def _folder(variable: str, default: str) -> Path:
    return Path(os.environ.get(variable) or os.path.expanduser(default))  # noqa: PTH111


def _can_write(*folders: Path) -> bool:
    """Whether each could be made if need be, and filled. A user without a home keeps the `~`."""
    nearest = (next(filter(os.path.exists, [own, *own.parents]), own) for own in folders)
    return all(own.is_absolute() and own.is_dir() and os.access(own, os.W_OK) for own in nearest)


def _stand_in_name() -> str:
    return f"reseed-{os.getuid()}"


def _stand_in() -> Path:
    """The same each time, so that kernels are compiled once, unless anyone else can reach it."""
    folder = Path(tempfile.gettempdir(), _stand_in_name())
    with suppress(FileExistsError):
        folder.mkdir(0o700)
    found = folder.lstat()
    is_private = found.st_uid == os.getuid() and folder.is_dir() and not found.st_mode & 0o077
    return folder if is_private else Path(tempfile.mkdtemp(prefix=folder.name))
