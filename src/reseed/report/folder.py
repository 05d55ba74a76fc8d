"""A report's folder, which may also hold files of the user's."""

import json
import shutil
from collections.abc import Sequence
from pathlib import Path

from reseed.errors import ReseedError
from reseed.files import checksum_of, draft_path, explaining_errors, file_name, turn_to_write

MANIFEST = ".written"  # the last report's files and their checksums, to tell them from the user's
PAGE = "index.html"


def folder_for(names: Sequence[str], selection: Sequence[str] = ()) -> Path:
    """The selection is of sweeps, or of a data set."""
    return Path("reports", file_name("@".join("+".join(own) for own in (names, selection) if own)))


def publish(draft: Path, folder: Path, overwrite: bool = False) -> None:
    """Put the files of `draft` in place of the folder's last report.

    All are written before an old one goes, and all old ones go before a new one comes. So a full
    disk keeps the last report, and not even a kill leaves files of two.
    """
    new = {file: checksum_of(draft / file) for file in _files(draft)}
    with explaining_errors(folder), turn_to_write(folder):
        stage, old = draft_path(folder / "report"), _last_report(folder)
        users = sorted(
            file
            for file in new.keys() - old
            if (folder / file).exists() and checksum_of(folder / file) != new[file]
        )
        if users and not overwrite:
            raise ReseedError(
                f"The report would replace files in {folder} that you made or changed: "
                f"{', '.join(users)}. Rename them and run `reseed report`, or give that command "
                "overwrite=true."
            )
        try:
            for file in new:
                (stage / file).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(draft / file, stage / file)
            (stage / MANIFEST).write_text(json.dumps(new, indent=0))
            for file in sorted(old, key=lambda file: file != PAGE):
                (folder / file).unlink()
            for file in [MANIFEST, *sorted(new, key=lambda file: file == PAGE)]:
                (folder / file).parent.mkdir(exist_ok=True)
                (stage / file).replace(folder / file)
        finally:
            shutil.rmtree(stage, ignore_errors=True)


def _last_report(folder: Path) -> set[str]:
    """Those of its files that are still as they were written."""
    if not (folder / MANIFEST).exists():
        return set()
    text, present = (folder / MANIFEST).read_text("utf-8", "replace"), _files(folder)
    try:
        written = json.loads(text)
    except ValueError:  # an earlier reseed listed the names alone
        return present.intersection(text.splitlines())
    return {
        file for file in present & written.keys() if checksum_of(folder / file) == written[file]
    }


def _files(folder: Path) -> set[str]:
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}
