"""A report's folder, which may also hold files of the user's."""

import re
import shutil
from pathlib import Path

from reseed.cache import digest
from reseed.errors import ReseedError

MANIFEST = ".written"  # lists the last report's files, so that the next removes only those


def folder_for(names: list[str], sweeps: list[str] | None = None) -> Path:
    return Path("reports", file_name("@".join("+".join(part) for part in (names, sweeps) if part)))


def publish(draft: Path, folder: Path) -> None:
    """Put the files of `draft` in place of the folder's last report."""
    manifest, files = folder / MANIFEST, _files(draft)
    try:
        if manifest.exists():
            earlier = set(manifest.read_text("utf-8", "replace").splitlines())
            for stale in (earlier & _files(folder)) - files:
                (folder / stale).unlink()
        folder.mkdir(parents=True, exist_ok=True)
        manifest.write_text("\n".join(sorted(files)), "utf-8")
        for file in files:
            (folder / file).parent.mkdir(exist_ok=True)
            shutil.copyfile(draft / file, folder / file)
    except OSError as error:
        raise ReseedError(
            f"Cannot write {error.filename or folder} ({error.strerror}). Close it if another "
            "program has it open, or run in a folder that you can write to."
        ) from None


def _files(folder: Path) -> set[str]:
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}


def file_name(name: str) -> str:
    """`name`, if it is safe as one part of a path; else a safe name that no other shares."""
    safe = re.sub(r'[<>:"/\\|?*\x00-\x1f]|^\.', "_", name)[:80]
    return name if safe == name else f"{safe}-{digest(name)[:6]}"
