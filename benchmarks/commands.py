"""Sweep, report, export and predict at each size, and the report of very many runs."""

import os
from collections.abc import Iterator
from contextlib import chdir
from pathlib import Path
from unittest import mock

import numpy as np

from benchmarks import inputs
from benchmarks.measure import Row, empty_folder, own_environment, python, reseed, timed

SHAPES = [inputs.SMALL, inputs.WIDE, (10_095, 13_634), inputs.LARGE, (100_000, 50), inputs.TALL]
SAVE = "import numpy; from benchmarks import inputs; numpy.save('x.npy', inputs.blobs{})"
COMMANDS = {
    "3 seeds of both maps": "run -m method=som,som_batch capacity={} seed=0,1,2 data.path=x.npy",
    "report": "report",
    "export": "export config=som_batch model=model.npz",
    "predict": "predict model=model.npz data.path=x.npy",
}


def at_each_size() -> Iterator[Row]:
    with empty_folder() as root:
        for shape in SHAPES:
            (folder := root / str(shape[0])).mkdir()
            python(folder, "-c", SAVE.format(shape), PYTHONPATH=str(Path.cwd()))
            for name, command in COMMANDS.items():
                usage = reseed(folder, command.format(min(shape[0] // 4, 400)))
                work = f"{shape[0]:,} x {shape[1]:,}: {name}"
                yield Row(work, usage.seconds, note=f"{usage.gigabytes:.2f} GB")

        # Last, or this process's memory would count in the commands' peaks.
        import reseed as library

        for shape in (inputs.SMALL, inputs.WIDE, inputs.LARGE, inputs.TALL):
            folder = root / str(shape[0])
            with chdir(folder), mock.patch.dict(os.environ, own_environment(folder)):
                export, predict = library.export, library.predict
                work, X = f"{shape[0]:,} x {shape[1]:,}, from Python:", np.load("x.npy")
                yield Row(f"{work} export", timed(export, None, "som_batch"))
                yield Row(f"{work} predict", timed(predict, "model.npz", X))


def many_runs() -> Iterator[Row]:
    """Half are seeds of one configuration, and half are 20 seeds each of many."""
    for runs in (1000, 10_000):
        with empty_folder() as folder:
            sweeps = (
                f"k=10 n_init=2 seed=range({runs // 2})",
                f"k=range(2,{2 + runs // 40}) seed=range(20)",
            )
            usage = [reseed(folder, f"run -m method=kmeans {sweep}") for sweep in sweeps]
            peak = max(used.gigabytes for used in usage)
            seconds = sum(used.seconds for used in usage)
            yield Row(f"{runs:,} runs on digits", seconds, note=f"{peak:.2f} GB")
            report = reseed(folder, "report")
            yield Row(
                f"The report of {runs:,} runs", report.seconds, note=f"{report.gigabytes:.2f} GB"
            )
