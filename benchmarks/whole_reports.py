"""Takes every data file in a folder through `study=quick`, with its labels and without.

    python -m benchmarks.whole_reports FOLDER [--set FILE KEY=VALUE ...]

The exit status is 1 if a file that can be read gives anything but a whole report.
"""

import argparse
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import yaml

from benchmarks.measure import empty_folder
from reseed.data.readers import DataFile
from reseed.data.readers.formats import READERS, ending
from reseed.data.settings import READING, Settings
from reseed.data.sources import UsersData
from reseed.errors import ReseedError
from reseed.failures import FAILED


def data_files(folder: Path) -> Iterator[Path]:
    for path in sorted(folder.iterdir()):
        file = DataFile(path)
        if file.format == "folder" or any(own.is_dir() for own in path.glob("*")):
            yield from data_files(path)
        elif ending(path) in READERS.keys() - {".cls"} or file.format == "tenx":
            yield path


def check(path: Path, keys: list[str]) -> Iterator[tuple[str, str]]:
    """What was run, and what went wrong with it, if anything."""
    pairs = (key.removeprefix("data.").partition("=") for key in keys)
    settings = {name: yaml.safe_load(value) for name, _, value in pairs}
    try:
        table = UsersData(Settings.parse(settings | {"path": path})).read()
    except ReseedError as error:
        yield f"not read: {error}", ""
        return
    with empty_folder() as work:
        if table.labels is not None:
            yield _report("with labels", work, [f"data.path={path}", *keys])
            table.densify()
            path = work / "unlabelled.npz"
            np.savez(path, X=table.values, ids=table.ids, features=table.features)
            keys = [key for key, name in zip(keys, settings, strict=True) if name not in READING]
        yield _report("without labels", work, [f"data.path={path}", *keys])


def _report(title: str, work: Path, keys: list[str]) -> tuple[str, str]:
    command = [sys.executable, "-m", "reseed", "run", "study=quick", f"name={title}", *keys]
    local = {name: value for name, value in os.environ.items() if name != "MLFLOW_TRACKING_URI"}
    local["RESEED_CACHE_DIR"] = str(work / "cache")
    page, start = work / "reports" / title / "index.html", time.perf_counter()
    done = subprocess.run(command, cwd=work, env=local, capture_output=True, text=True, check=False)
    is_whole = not done.returncode and page.exists() and FAILED not in page.read_text("utf-8")
    problem = "" if is_whole else (done.stdout + done.stderr)[-2000:]
    return f"{title}, {time.perf_counter() - start:.0f} s", problem


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument(
        "--set",
        nargs="+",
        action="append",
        default=[],
        metavar=("FILE", "KEY=VALUE"),
        help="the data.* keys for the file of this name, such as data.label=subtype",
    )
    given = parser.parse_args()
    keys, failures = {name: own for name, *own in given.set}, 0
    for path in data_files(given.folder.resolve()):
        for title, problem in check(path, keys.get(path.name, [])):
            print(f"{path.name}: {title}" + (f": FAILED\n{problem}" * bool(problem)), flush=True)
            failures += bool(problem)
    print(f"Reports that are not whole: {failures}")
    return int(failures > 0)


if __name__ == "__main__":
    raise SystemExit(main())
