"""Handing packs to Hydra's launcher, and handing them over again if a worker is lost."""

import uuid
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from hydra.core.plugins import Plugins
from hydra.types import HydraContext, TaskFunction
from omegaconf import DictConfig, OmegaConf

from reseed.console import console, say
from reseed.errors import Halt, ReseedError
from reseed.sweep import workers
from reseed.sweep.arguments import render
from reseed.sweep.packs import Pack, dealt, in_turn
from reseed.sweep.plan import Launch
from reseed.sweep.progress import ProgressBar
from reseed.sweep.retries import Attempts

QUEUED_JOBS = 8  # in place of submitit's own default, which would give most runs a job each
LOST = (
    "The worker ended before the run did. If it lacked memory or time, give it more, or use fewer "
    "workers. The launcher said: "
)

Packs = dict[Pack, list[int]]  # with the runs of each


class Launcher:
    def __init__(
        self, context: HydraContext, task: TaskFunction, config: DictConfig, width_in_a_file: bool
    ) -> None:
        self.context, self.task, self.config = context, task, config
        self.settings, self.folder = config.hydra.launcher, Path(config.hydra.sweep.dir)
        self.is_queue = "submitit_folder" in self.settings
        self.is_remote = "array_parallelism" in self.settings
        typed = any("array_parallelism" in given for given in config.hydra.overrides.hydra)
        self.width_is_chosen = typed or width_in_a_file
        # A new folder, since a fixed hydra.sweep.dir may hold the outcomes of another sweep.
        self.packs_folder = self.folder.absolute() / "packs" / uuid.uuid4().hex[:8]
        self.launched = 0

    @property
    def workers(self) -> int:
        if not self.is_queue:
            return workers.wanted(self.settings)
        at_once = self.settings.get("array_parallelism", 2)
        return at_once if self.width_is_chosen else min(at_once, QUEUED_JOBS)

    @property
    def shares_this_machine(self) -> bool:
        return self.workers > 1 and not self.is_remote

    def run(
        self,
        launches: list[Launch],
        titles: list[str],
        sweep: str,
        size: int | None,
        stored: Callable[[list[int]], list[int]],
    ) -> list[str | None]:
        """Each run's error, or None. `stored` asks the store which of some runs it has."""
        self.folder.mkdir(parents=True, exist_ok=True)
        OmegaConf.save(self.config, self.folder / "multirun.yaml")
        attempts, loss = Attempts(len(launches)), None
        while tried := attempts.next_round():
            if loss:
                say(f"A worker was lost. Runs left to try: {len(attempts.left):,}.")
            packs = self._packs(launches, tried, sweep, size)
            loss = self._attempt(packs, launches, titles)
            ended = {pack: pack.outcomes() for pack in packs}
            pairs = (zip(packs[pack], ended[pack], strict=False) for pack in packs)
            attempts.record({run: outcome for own in pairs for run, outcome in own})
            if loss:
                attempts.outcomes |= dict.fromkeys(stored(attempts.left))
                rests = (runs[len(ended[pack]) :] for pack, runs in packs.items() if pack.started)
                attempts.record_loss(tried, [rest[0] for rest in rests if rest], LOST + loss)
        return [attempts.outcomes.get(run, f"{LOST}{loss}") for run in range(len(launches))]

    def _packs(
        self, launches: list[Launch], runs: list[int], sweep: str, size: int | None
    ) -> Packs:
        jobs = [launches[run].job for run in runs]
        if self.shares_this_machine:  # each would keep its own copy of the matrix on one card
            jobs = [replace(job, device="cpu") if job.device == "auto" else job for job in jobs]
        groups = (
            dealt(jobs, self.workers)
            if self.is_queue and size is None
            else map(list, in_turn(len(jobs), self.workers, size))
        )
        packs = {}
        for number, group in enumerate(groups, self.launched):
            pack = Pack(self.packs_folder / f"{number}.json")
            own = [jobs[i] for i in group]
            pack.write(own, sweep, queued=self.is_queue, ends_with_sweep=not self.is_remote)
            packs[pack] = [runs[i] for i in group]
        return packs

    def _attempt(self, packs: Packs, launches: list[Launch], titles: list[str]) -> str | None:
        """Returns what the launcher said, if it lost a worker. A job has its first run's config."""
        launcher = Plugins.instance().instantiate_launcher(self.context, self.task, self.config)
        jobs = [
            [*launches[runs[0]].overrides, f"pack={render(str(pack.file))}"]
            for pack, runs in packs.items()
        ]
        first_number, self.launched = self.launched, self.launched + len(jobs)
        earlier, stops, loss = self._submitted(), [], None
        with ProgressBar(
            {pack: [titles[i] for i in runs] for pack, runs in packs.items()}, console
        ):
            try:
                stops = [job.return_value for job in launcher.launch(jobs, first_number)]
                for stop in stops:
                    if isinstance(stop, RuntimeError):
                        raise stop
            except KeyboardInterrupt:
                for job in self._slurm_jobs(self._submitted() - earlier):
                    job.cancel(check=False)
                raise
            except RuntimeError as error:  # as both joblib's and submitit's are
                loss = " ".join(str(error).split())[:300] or type(error).__name__
                if self.is_queue and self._submitted() == earlier:
                    raise ReseedError(f"The jobs could not be submitted: {loss}") from None
                for job in self._slurm_jobs(self._submitted() - earlier):
                    job.wait()  # the launcher gives up at the first that fails
        if self.shares_this_machine and not self.is_queue and not loss:
            workers.stop()
        halts = [str(stop) for stop in stops if isinstance(stop, Halt)]
        for halt in filter(None, [*halts, next(iter(packs)).halted()]):
            raise Halt(halt)
        return loss

    def _submitted(self) -> set[str]:
        if not self.is_queue:
            return set()
        pickles = Path(self.settings.submitit_folder.partition("%")[0]).rglob("*_submitted.pkl")
        return {path.name.removesuffix("_submitted.pkl") for path in pickles}

    def _slurm_jobs(self, ids: set[str]) -> list[Any]:
        if not self.is_remote:
            return []
        from submitit import SlurmJob

        return [SlurmJob(self.settings.submitit_folder, job) for job in ids]
