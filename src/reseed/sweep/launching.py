"""Handing packs to Hydra's launcher, and handing them over again if a worker is lost."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from hydra.core.plugins import Plugins
from hydra.types import HydraContext, TaskFunction
from joblib import effective_n_jobs
from joblib.externals.loky import get_reusable_executor
from omegaconf import DictConfig, OmegaConf

from reseed.errors import Halt, ReseedError
from reseed.report.terminal import console, say
from reseed.sweep.arguments import render
from reseed.sweep.packs import Pack, dealt, in_turn
from reseed.sweep.plan import Launch
from reseed.sweep.progress import ProgressBar

QUEUED_JOBS, SUBMITITS_DEFAULT = 8, 256
FRUITLESS_ATTEMPTS = 4
LOST = (
    "The worker ended before the run did. If it lacked memory or time, give it more, or use fewer "
    "workers"
)


class Launcher:
    def __init__(self, context: HydraContext, task: TaskFunction, config: DictConfig) -> None:
        self.context, self.task, self.config = context, task, config
        self.settings, self.folder = config.hydra.launcher, Path(config.hydra.sweep.dir)
        self.is_queue = "submitit_folder" in self.settings
        self.is_remote = "array_parallelism" in self.settings
        self.launched = 0

    @property
    def workers(self) -> int:
        if self.is_queue:
            at_once = self.settings.get("array_parallelism", 2)
            return QUEUED_JOBS if at_once == SUBMITITS_DEFAULT else at_once
        return effective_n_jobs(self.settings.get("n_jobs", 1))

    def run(
        self, launches: list[Launch], sweep: str, size: int | None, stored: Callable[[], set[int]]
    ) -> list[str | None]:
        """Each run's error, or None. `stored` asks the store which runs it has."""
        self.folder.mkdir(parents=True, exist_ok=True)
        OmegaConf.save(self.config, self.folder / "multirun.yaml")
        outcomes: dict[int, str | None] = {}
        suspects: list[int] = []  # in flight when a worker was lost; each is tried again alone
        fruitless, cause = 0, ""
        while len(outcomes) < len(launches) and fruitless < FRUITLESS_ATTEMPTS:
            left = [index for index in range(len(launches)) if index not in outcomes]
            if cause:
                say(f"A worker was lost. Going on with the {len(left):,} runs that are left.")
            untried = [index for index in left if index not in suspects]
            packs = self._packs(launches, untried or left[:1], sweep, size)
            cause = self._attempt(packs, launches)
            ended = {
                i: o for p, own in packs.items() for i, o in zip(own, p.outcomes(), strict=False)
            }
            outcomes |= ended
            fruitless = 0 if ended else fruitless + 1
            if cause:
                outcomes |= dict.fromkeys(stored())
                suspects += [
                    own[len(p.outcomes())] for p, own in packs.items() if p.is_cut_short(len(own))
                ]
                if not untried:
                    outcomes.setdefault(left[0], f"{LOST} ({cause}).")
        return [outcomes.get(index, f"{LOST} ({cause}).") for index in range(len(launches))]

    def _packs(
        self, launches: list[Launch], left: list[int], sweep: str, size: int | None
    ) -> dict[Pack, list[int]]:
        jobs = [launches[index].job for index in left]
        groups = (
            dealt(jobs, self.workers)
            if self.is_queue and size is None
            else map(list, in_turn(len(jobs), self.workers, size))
        )
        packs = {}
        for number, group in enumerate(groups, self.launched):
            pack = Pack(self.folder.absolute() / "packs" / f"{number}.json")
            pack.write([jobs[i] for i in group], sweep, ends_with_sweep=not self.is_remote)
            packs[pack] = [left[i] for i in group]
        return packs

    def _attempt(self, packs: dict[Pack, list[int]], launches: list[Launch]) -> str:
        """Returns what the launcher said, if it lost a worker. A job has its first run's config."""
        launcher = Plugins.instance().instantiate_launcher(self.context, self.task, self.config)
        jobs = [
            [*launches[own[0]].overrides, f"pack={render(str(p.file))}"] for p, own in packs.items()
        ]
        first_number, self.launched = self.launched, self.launched + len(jobs)
        try:
            with (
                ProgressBar({pack: len(own) for pack, own in packs.items()}, console),
                self._minding_the_queue(),
            ):
                halts = [job.return_value for job in launcher.launch(jobs, first_number)]
        except RuntimeError as error:  # as both joblib's and submitit's are
            cause = " ".join(str(error).split())[:300]
            if self.is_queue and not self._submitted():
                raise ReseedError(f"The jobs could not be submitted: {cause}") from None
            return cause
        for halt in filter(None, halts):
            raise Halt(halt)
        if self.workers > 1 and not self.is_queue:
            # Idle workers would keep their memory, and serve the next sweep with stale data.
            get_reusable_executor(reuse=True).shutdown()
        return ""

    @contextmanager
    def _minding_the_queue(self) -> Iterator[None]:
        """The launcher gives up at the first job that fails, while the others run on."""
        try:
            yield
        except KeyboardInterrupt:
            for job in self._submitted() if self.is_remote else []:
                job.cancel(check=False)
            raise
        except RuntimeError:
            for job in self._submitted() if self.is_remote else []:
                job.wait()
            raise

    def _submitted(self) -> list[Any]:
        from submitit import SlurmJob

        template = self.settings.submitit_folder
        pickles = Path(template.partition("%")[0]).rglob("*_submitted.pkl")
        return [SlurmJob(template, path.name.removesuffix("_submitted.pkl")) for path in pickles]
