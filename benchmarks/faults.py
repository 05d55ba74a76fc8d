"""A parallel sweep that is killed twenty times, against one that is left alone."""

import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil

from benchmarks.measure import Row, empty_folder, own_environment, reseed, timed

KILLS = 20
SWEEP = (
    "run -m method=kmeans,som,som_batch capacity=9,36 subsample=1,0.8 seed=range(70) "
    "hydra/launcher=joblib hydra.launcher.n_jobs=2"
)


def kills() -> Iterator[Row]:
    rng, hits = np.random.default_rng(0), []
    with empty_folder() as calm, empty_folder() as troubled:
        undisturbed = reseed(calm, SWEEP).seconds

        def disturb() -> None:
            for _ in range(KILLS):
                command = [sys.executable, "-m", "reseed", *SWEEP.split()]
                options = {"cwd": troubled, "env": own_environment(troubled)}
                options |= dict.fromkeys(["stdout", "stderr"], subprocess.DEVNULL)
                sweep = subprocess.Popen(command, **options)
                # Most kills wait for some runs, or all would fall in the seconds of start-up.
                wanted = _stored(troubled) + rng.integers(1, 70) if rng.random() < 0.75 else 0
                while _stored(troubled) < wanted and sweep.poll() is None:
                    time.sleep(0.1)
                with suppress(subprocess.TimeoutExpired):
                    sweep.wait(rng.uniform(0, 0.3 if wanted else 8))
                if sweep.poll() is None:  # the sweep alone, or with its workers
                    hits.append(_stored(troubled))
                    workers = psutil.Process(sweep.pid).children() if rng.random() < 0.5 else []
                    for process in [*workers, sweep]:
                        with suppress(psutil.NoSuchProcess):
                            process.kill()
                sweep.wait()
            reseed(troubled, SWEEP)

        seconds, tables = timed(disturb), []
        for folder in (calm, troubled):
            reseed(folder, "report")
            files = folder.glob("reports/digits/*.csv")
            tables.append({f.name: f.read_bytes() for f in files if f.name != "cost.csv"})
    differing = [name for name in tables[0] if tables[0][name] != tables[1].get(name)]
    verdict = (
        f"{', '.join(differing)} differ" if differing else f"all {len(tables[0])} tables equal"
    )
    note = f"{verdict}; undisturbed {undisturbed:.0f} s; runs stored at each kill: {hits}"
    yield Row(f"A sweep of 840 runs, killed {len(hits)} times", seconds, note=note)


def _stored(folder: Path) -> int:
    return len(list(folder.glob("mlruns/artifacts/*/*/artifacts/assignments.npy")))
