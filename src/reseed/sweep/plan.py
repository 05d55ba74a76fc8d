"""From swept keys to the distinct jobs that they describe."""

import math
from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import product
from typing import Any, NamedTuple

from omegaconf import OmegaConf

from reseed.data.alternatives import alternatives
from reseed.data.settings import Settings
from reseed.errors import ReseedError, did_you_mean
from reseed.sweep import capacities, objects, train
from reseed.sweep.arguments import BASE, MAX_RUNS, Axes, literal, render, top
from reseed.sweep.job import SUBSAMPLING, Job, keys_read, to_dict
from reseed.sweep.request import COMMANDS_KEYS, Compose, Request
from reseed.sweep.versions import is_reseeds

ADD_TO_FILE = " An argument of your own method becomes a key once its YAML file lists it."
CONFIG_FILES = (
    " An experiment file needs --config-dir, and `# @package _global_` as its first line."
)
EVERY_METHODS_KEYS = {
    "name",
    "device",
    "max_fit_minutes",
    "seed",
    "scatter_seeds",
    "choices",
    *SUBSAMPLING,
}


class Launch(NamedTuple):
    job: Job
    overrides: list[str]  # from which Hydra's launcher composes the same job
    is_alternative: bool = False  # it repeats another under other preprocessing


class Grid(NamedTuple):
    """One method on one data set, with the axes that it sweeps."""

    method: str
    choices: list[str]  # the overrides that pick its config files
    defaults: dict[str, Any]  # its config, unresolved
    axes: Axes
    variables: set[str]  # the keys that the user's files have made up

    def keys_used(self, given: Axes) -> set[str]:
        """A key that is given hides the keys behind its default, as `k` hides `capacity`."""
        hiding = dict.fromkeys(given.keys() & self.defaults.keys() - {"estimator"})
        data_keys = {f"data.{key}" for key in self.defaults["data"]}
        own = EVERY_METHODS_KEYS | data_keys | (self.defaults.keys() & {BASE})
        own |= {key for key in given if top(key) in self.variables}
        return own | keys_read(self.defaults | hiding)

    def settles(self, key: str) -> bool:
        """Whether the axes decide this key already, as `capacity` decides `k`."""
        return bool(self.axes.keys() & {key, *keys_read(self.defaults, key)})

    def take(self, given: Axes) -> None:
        used = self.keys_used(self.axes | given)
        self.axes.update({key: values for key, values in given.items() if key in used - {BASE}})

    def drop_idle_seeds(self) -> None:
        if not (self.axes.keys() & SUBSAMPLING or "seed" in keys_read(self.defaults)):
            self.axes["seed"] = self.axes.get("seed", [self.defaults["seed"]])[:1]

    def launches(self) -> Iterator[Launch]:
        config = OmegaConf.create(self.defaults)
        keys = [key for key in self.axes if key != "seed"]
        for values in product(*(self.axes[key] for key in keys)):
            given, overrides = dict(zip(keys, values, strict=True)), self.choices.copy()
            later = [key for key in keys if capacities.follows_the_data(key, given[key])]
            for key in sorted(keys, key=later.__contains__):
                if is_reseeds(self.defaults["estimator"]["_target_"]):
                    capacities.require_known(key, given[key])
                if key in later:
                    shared = train.geometry_of(to_dict(config.data, resolve=True), config.device)
                    given[key] = capacities.capacity(given[key], shared)
                OmegaConf.update(config, key, literal(given[key]), merge=False)
                overrides.append(f"{key}={render(given[key])}")
            seeds = self.axes.get("seed", [self.defaults["seed"]])
            for seed, job in zip(seeds, Job.for_seeds(self.method, config, seeds), strict=True):
                yield Launch(job, [*overrides, f"seed={seed}"])
                for changes in self._alternatives(job, config.choices) if seed == seeds[0] else ():
                    keys_set = [f"data.{key}={render(value)}" for key, value in changes.items()]
                    other = replace(job, data=job.data | changes)
                    yield Launch(
                        other, [*overrides, *keys_set, f"seed={seed}"], is_alternative=True
                    )

    def _alternatives(self, job: Job, wanted: Any) -> Iterator[dict[str, Any]]:
        """Unless the command sweeps such keys itself."""
        if wanted not in (True, False, "auto"):
            raise ReseedError(f"choices={wanted} must be true, false or auto.")
        swept = {key for key, values in self.axes.items() if top(key) == "data" and len(values) > 1}
        if wanted and job.data["batch"] is not None and "data.batch" not in swept:
            named = Settings.parse(job.data).covariates
            yield {"batch": None, "covariates": [*named, str(job.data["batch"])]}
        if wanted is True and not swept - {"data.batch"}:
            yield from alternatives(train.dataset_of(job.data))


def plan(request: Request, compose: Compose) -> list[Launch]:
    """Each method sweeps only the keys that it reads. A key that none reads is an error."""

    def defaults(choices: list[str]) -> dict[str, Any]:
        raw = to_dict(compose(choices), resolve=False)
        return {key: value for key, value in raw.items() if key != "hydra"}

    def grids_of(sweep: Axes) -> Iterator[Grid]:
        bases = (request.shared | sweep | request.command).get(BASE, [None])
        for data, method in product(sweep["data"], sweep["method"]):
            plain = [f"method={method}", f"data={data}"]
            for base in bases if BASE in defaults(plain) else [None]:
                choices = [*plain, f"{BASE}={render(base)}"] if base else plain
                yield Grid(
                    objects.shown_name(method), choices, defaults(choices), {}, request.variables
                )

    grids: list[Grid] = []
    for sweep in request.sweeps:
        own = list(grids_of(sweep))
        axes = {key: values for key, values in sweep.items() if key not in ("method", "data")}
        _require_used(axes, own)
        for grid in own:
            for given in (request.command, axes, request.shared):
                grid.take({key: given[key] for key in given if not grid.settles(key)})
            grid.drop_idle_seeds()
        grids += own
    _require_used(request.command, grids, request.optional)
    _require_used(request.shared, grids)
    if any(len(grid.axes.get("data.group", ())) > 1 for grid in grids):
        raise ReseedError("A study has one data.group. Run each under its own name=.")
    if sum(math.prod(map(len, grid.axes.values())) for grid in grids) > MAX_RUNS:
        raise ReseedError(
            f"This sweep has more than {MAX_RUNS:,} runs, which is the limit. "
            "Use fewer seeds or settings, or split it into several commands."
        )
    return [launch for grid in grids for launch in grid.launches()]


def _require_used(axes: Axes, grids: list[Grid], optional: Collection[str] = ()) -> None:
    valid = set().union(*(grid.keys_used({}) for grid in grids))
    for key in sorted(axes.keys() - set(optional).union(*(grid.keys_used(axes) for grid in grids))):
        if key in valid:
            raise ReseedError(f"{key} has no effect, because another key sets the same. Drop one.")
        valid |= {"method", "data", "study", *COMMANDS_KEYS}
        targets = (grid.defaults["estimator"]["_target_"] for grid in grids)
        from_a_file = not all(map(is_reseeds, targets))
        methods = " or ".join(dict.fromkeys(grid.method for grid in grids))
        hint = CONFIG_FILES if top(key) == "experiment" else did_you_mean(key, valid)
        raise ReseedError(
            f"{key!r} is not a setting of {methods}.{hint} "
            f"The valid keys are: {', '.join(sorted(valid))}.{ADD_TO_FILE * from_a_file}"
        )
