"""Several runs in one Hydra job, because a job can cost more to start than a fit does.

A pack is a file in the sweep's folder. Its job writes each run's outcome beside it at once, so a
worker that dies takes only the run in flight with it.
"""

import json
import math
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import nullcontext, suppress
from dataclasses import asdict, dataclass
from itertools import groupby
from pathlib import Path

from reseed.cache import digest
from reseed.errors import Halt, ReseedError
from reseed.sweep import processes
from reseed.sweep.job import Job
from reseed.sweep.time_limits import Overrun, until_the_queue_stops_it

MOST_RUNS = 50
LEAST_PACKS = 20  # so that each run of a small sweep has a job, a folder and a log of its own
PACKS_PER_WORKER = 3  # of what is left, so that packs shrink and the workers end together


def in_turn(count: int, n_workers: int, size: int | None) -> Iterator[range]:
    """For workers that take the next pack when they are free."""
    start = 0
    while start < count:
        fair = (count - start) / (PACKS_PER_WORKER * n_workers) if n_workers > 1 else count
        stop = min(start + (size or math.ceil(min(fair, count / LEAST_PACKS, MOST_RUNS))), count)
        yield range(start, stop)
        start = stop


def dealt(jobs: list[Job], count: int) -> list[list[int]]:
    """For a queue, in which each pack waits its turn: few packs, with like work in each."""
    packs: list[list[int]] = [[] for _ in range(count)]
    for _, sharing in groupby(range(len(jobs)), lambda index: jobs[index].draw or index):
        min(packs, key=len).extend(sharing)
    return [pack for pack in packs if pack]


@dataclass(frozen=True)
class Pack:
    file: Path

    def write(self, jobs: list[Job], sweep: str, *, queued: bool, ends_with_sweep: bool) -> None:
        header = {
            "sweep": sweep,
            "path": [str(Path(folder).absolute()) for folder in sys.path],
            "queued": queued,
            "parent": ends_with_sweep and os.getpid(),
        }
        self.file.parent.mkdir(parents=True, exist_ok=True)
        self.file.write_text(json.dumps(header | {"jobs": [asdict(job) for job in jobs]}))

    def run(self, task: Callable[[Job, str], None]) -> Exception | None:
        """The runs that have no outcome yet. Returns what stopped them early, if anything did."""
        pack = json.loads(self.file.read_text())
        sys.path += [folder for folder in pack["path"] if folder not in sys.path]
        if pack["parent"] and pack["parent"] != os.getpid():
            processes.serve(pack["parent"])
        try:
            with until_the_queue_stops_it() if pack["queued"] else nullcontext():
                self._outcomes.touch()
                for job in pack["jobs"][len(self.outcomes()) :]:
                    if self._halt.exists():
                        break
                    outcome = self._outcome(task, Job.from_json(job), pack["sweep"])
                    with self._outcomes.open("a") as file:
                        file.write(json.dumps(outcome) + "\n")
        except (Halt, OSError) as error:
            halt = error if isinstance(error, Halt) else Halt.of(error)
            with suppress(OSError):
                self._halt.write_text(str(halt), "utf-8")
            return halt
        except RuntimeError as error:  # submitit's, at the job's time limit
            return error
        return None

    def outcomes(self) -> list[str | None]:
        """The error, or None, of each run that has ended."""
        with suppress(FileNotFoundError):
            return [json.loads(line) for line in self._outcomes.read_text().split("\n")[:-1]]
        return []

    def halted(self) -> str | None:
        """Why a job that was launched with this one stopped them all, if one did."""
        with suppress(FileNotFoundError):
            return self._halt.read_text("utf-8") or f"The disk of {self.file.parent} has no space."
        return None

    @property
    def started(self) -> bool:
        return self._outcomes.exists()

    @property
    def _outcomes(self) -> Path:
        return self.file.with_suffix(".outcomes")

    @property
    def _halt(self) -> Path:
        return self.file.with_name("halt")

    def _outcome(self, task: Callable[[Job, str], None], job: Job, sweep: str) -> str | None:
        """Hydra would raise only the first job's error, and lose the others."""
        configuration = digest(job.method, job.settings, job.data, job.max_fit_minutes)
        overran = self.file.with_name(f"{configuration}.overran")  # which all packs can see
        if job.max_fit_minutes and overran.exists():
            return str(Overrun.of(job.max_fit_minutes))
        try:
            task(job, sweep)
        except Halt:
            raise
        except Overrun as error:
            overran.touch()
            return str(error)
        except ReseedError as error:
            return str(error)
        except Exception as error:
            return f"{type(error).__name__}: {error}"
        return None
