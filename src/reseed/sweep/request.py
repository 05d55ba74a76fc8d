"""What a command asks for: its sweeps, and what to do with their results."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from omegaconf import DictConfig, OmegaConf

from reseed.errors import ReseedError
from reseed.methods.settings import require_count
from reseed.sweep.arguments import (
    BASE,
    GROUPS,
    MAX_RUNS,
    YAML,
    Axes,
    Interpolation,
    calls_resolver,
    parse_axes,
    render,
)
from reseed.sweep.command import is_users_group
from reseed.sweep.config_files import ConfigFiles
from reseed.sweep.job import to_dict
from reseed.sweep.method_files import method_name
from reseed.sweep.names import split_names
from reseed.sweep.studies import read_study, study_sweeps

COMMANDS_KEYS = ("sweep", "rare", "runs_per_job")
NEEDED_AT_ONCE = (*COMMANDS_KEYS, *GROUPS, BASE, "seed")  # before any run has a config

Compose = Callable[[list[str]], DictConfig]


@dataclass(frozen=True)
class Request:
    command: Axes  # overrules the sweeps
    sweeps: list[Axes]
    shared: Axes  # holds wherever the sweeps say nothing
    optional: set[str]  # keys of the command that may go unused
    variables: set[str]  # keys that only other keys read
    study: str | None
    name: str | None  # of the sweep
    rare: list[str] | None
    runs_per_job: int | None

    @classmethod
    def read(
        cls, arguments: list[str], config: DictConfig, files: ConfigFiles, compose: Compose
    ) -> "Request":
        typed = parse_axes(argument for argument in arguments if not is_users_group(argument))
        axes = _resolved(files.axes | typed, config)
        choices = config.hydra.runtime.choices
        methods, data = axes.pop("method", None), axes.pop("data", None)
        methods = split_names(_single(axes, "method_file", "")) or methods
        study, content = _study(axes, config, compose)
        if study:
            sweeps, shared = study_sweeps(content, methods)
        else:
            sweeps, shared = [{"method": methods or [choices["method"]]}], {}
        shared, *sweeps = (_resolved(given, config) for given in (shared, *sweeps))
        usual = {key: None if key in axes else config[key] for key in COMMANDS_KEYS}
        name, rare, packing = (
            _single(axes, key, _single(shared, key, usual[key])) for key in COMMANDS_KEYS
        )
        if packing is not None:
            require_count("runs_per_job", packing, MAX_RUNS)
        usual_data = shared.pop("data", [choices["data"]])
        for sweep in sweeps:
            sweep["data"] = data or sweep.get("data", usual_data)
        for given in (axes, shared, *sweeps):
            for key in given.keys() & {"method", BASE}:
                given[key] = [method_name(method) for method in given[key]]
        return cls(
            command=axes,
            sweeps=sweeps,
            shared=shared,
            optional=files.optional - typed.keys(),
            variables=files.variables,
            study=study,
            name=None if name is None else str(name),
            rare=None if rare is None else split_names(_as_text(rare)),
            runs_per_job=packing,
        )


def _study(axes: Axes, config: DictConfig, compose: Compose) -> tuple[str | None, Any]:
    """Its name and content. A config file may name it, pick it in `defaults` or spell it out."""
    composed = config.get("study")
    name = _single(axes, "study", composed if isinstance(composed, str) else None)
    name = _single(axes, "study_file", name)
    if name and str(name).endswith(YAML):
        return Path(name).stem, read_study(Path(name))
    if name and not isinstance(composed, DictConfig):
        composed = compose([f"study={name}"]).study
    if not isinstance(composed, DictConfig):
        return None, None
    return name or config.hydra.runtime.choices["study"] or "study", to_dict(composed, resolve=True)


def _resolved(axes: Axes, config: DictConfig) -> Axes:
    """Resolvers are called once, so that all runs see the same `${now:...}` and `${oc.env:...}`."""

    def resolved(key: str, value: Any) -> Any:
        due = key in NEEDED_AT_ONCE if isinstance(value, Interpolation) else calls_resolver(value)
        return OmegaConf.create({key: value}, parent=config)[key] if due else value

    return {key: [resolved(key, value) for value in values] for key, values in axes.items()}


def _as_text(names: Any) -> str:
    return render(list(names)) if OmegaConf.is_list(names) else str(names)


def _single(axes: Axes, key: str, default: Any = None) -> Any:
    first, *others = axes.pop(key, [default])
    if others:
        raise ReseedError(f"A command takes one {key}. Run it once for each.")
    return first
