"""A whole sweep: plan it, check it, run what is missing, and say how it went."""

import shlex
from collections import defaultdict
from copy import deepcopy
from dataclasses import replace
from typing import cast

from hydra.core.config_loader import ConfigLoader
from hydra.core.hydra_config import HydraConfig
from hydra.types import HydraContext, TaskFunction
from omegaconf import DictConfig

from reseed import collecting
from reseed.cache import digest
from reseed.console import console, say
from reseed.errors import ReseedError
from reseed.geometry.device import choose_device
from reseed.records import RunIdentity
from reseed.report.terminal import show_clustering, show_data, show_study
from reseed.result import StudyResult
from reseed.sweep import time_limits, train
from reseed.sweep.arguments import for_users, render
from reseed.sweep.batch import Batch, checked_batches
from reseed.sweep.composer import CachingLoader
from reseed.sweep.config_files import ConfigFiles
from reseed.sweep.launching import Launcher
from reseed.sweep.plan import Launch, plan
from reseed.sweep.registering import joining_released_runs, locked, register
from reseed.sweep.request import Request
from reseed.tracking import Store
from reseed.tracking.connection import SQLITE, tracking_uri

Missing = dict[tuple[str, RunIdentity], Launch]  # by experiment and run
Failures = dict[str, list[str]]  # the runs that ended in each error


class Sweep:
    def __init__(self, context: HydraContext, task: TaskFunction, config: DictConfig) -> None:
        self.files = ConfigFiles.read(context.config_loader, config)
        loader = cast(ConfigLoader, CachingLoader(context.config_loader, set(self.files.axes)))
        self.context = replace(context, config_loader=loader)
        self.config = config
        self.launcher = Launcher(self.context, task, config, self.files.sets_array_parallelism)
        HydraConfig.instance().set_config(deepcopy(config))  # for ${hydra:runtime.cwd} in a path

    def run(self, arguments: list[str]) -> list[StudyResult]:
        """The studies that it showed, or none if any run failed."""
        train.forget()
        request = Request.read(arguments, self.config, self.files, self._compose)
        with console.status("Reading the data"):
            launches = plan(request, self._compose)
            self._check_machines(launches)
            batches = checked_batches(launches, leave_out_misfits=request.study is not None)
        collecting.require_classes(request.rare, [batch.data for batch in batches])
        for batch in batches:
            if not batch.is_alternative:
                show_data(batch.data, batch.left_out)

        store = Store(create=True)
        batches = [joining_released_runs(store, batch) for batch in batches]
        name = request.name or _default_name(request, batches)
        from_python = any(launch.job.data["memory"] for launch in launches)
        command = "" if from_python else shlex.join(map(for_users, arguments))
        with locked(store, batches):
            missing: Missing = {}
            for batch in batches:
                for identity in register(store, batch, name, command, request.rare):
                    missing[batch.experiment, identity] = batch.launches[identity]
            total = len({(batch.experiment, run) for batch in batches for run in batch.launches})
            runs = "1 run" if total == 1 else f"{total:,} runs"
            say(f"Sweep {name}: {runs}, {total - len(missing):,} already done.")
            errors = self._launch(store, missing, name, request.runs_per_job)

        failures: Failures = defaultdict(list)
        for (_, identity), error in zip(missing, errors, strict=True):
            if error:
                failures[error].append(identity.title)
        has_results = sum(map(bool, errors)) < total
        studies = _show_results(store, request, batches, name) if has_results else []
        if failures:
            self._show_failures(failures)
        return [] if failures else studies

    def _compose(self, overrides: list[str]) -> DictConfig:
        return self.context.config_loader.load_sweep_config(self.config, overrides)

    def _launch(
        self, store: Store, missing: Missing, name: str, runs_per_job: int | None
    ) -> list[str | None]:
        """Each run's error, or None."""
        if not missing:
            return []
        if self.launcher.shares_this_machine:
            train.prepare([launch.job for launch in missing.values()])

        def stored(some: list[int]) -> list[int]:
            runs = list(missing)
            keys = {runs[index][1].key for index in some}
            whole = {
                name: store.experiment(name).intact(keys) for name in {name for name, _ in runs}
            }
            found = {(name, run.identity) for name, own in whole.items() for run in own}
            return [index for index in some if runs[index] in found]

        launches, titles = list(missing.values()), [identity.title for _, identity in missing]
        try:
            return self.launcher.run(launches, titles, name, runs_per_job, stored)
        finally:
            time_limits.stop_process()

    def _check_machines(self, launches: list[Launch]) -> None:
        if not self.launcher.is_remote:
            for device in {launch.job.device for launch in launches}:
                choose_device(device, cells=0)
        elif tracking_uri().startswith(SQLITE):
            raise ReseedError(
                "Jobs on several machines cannot share an SQLite store, which a network disk can "
                "corrupt. Set MLFLOW_TRACKING_URI to a tracking server: see docs/cluster.md."
            )

    def _show_failures(self, failures: Failures) -> None:
        say(f"\n{sum(map(len, failures.values())):,} of the runs failed.", style="bold red")
        for error, titles in failures.items():
            say(error, style="red")
            say("\n".join(f"  {title}" for title in titles))
        say(f"Their logs are in {self.launcher.folder}. The same command tries only these again.")


def _default_name(request: Request, batches: list[Batch]) -> str:
    """The same command gives the same name, so that a resumed sweep stays one sweep."""
    runs = [identity for batch in batches for identity in batch.launches]
    subject = request.study or "+".join(dict.fromkeys(run.method for run in runs))
    return f"{subject}-{digest(sorted(run.key for run in runs))[:6]}"


def _show_results(
    store: Store, request: Request, batches: list[Batch], name: str
) -> list[StudyResult]:
    experiments = list(dict.fromkeys(batch.experiment for batch in batches))
    if request.study:
        from reseed.reporting import report

        studies = report(store, experiments)
        say(f"Export the clusters: reseed export {shlex.quote(f'name={experiments[0]}')}")
    else:
        studies = collecting.results(store, experiments, sweeps=[name], markers=False)
        for study in studies:
            show_study(study)
            show_clustering(study)
        chosen = render(experiments) if len(experiments) > 1 else experiments[0]
        say(f"\nFull report:     reseed report {shlex.quote(f'name={chosen}')}")
    say("Browse the runs: reseed ui")
    return studies
