"""What a command asks for: its sweeps, and what to do with their results."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from omegaconf import DictConfig

from reseed.errors import ReseedError
from reseed.methods.settings import require_count
from reseed.sweep.arguments import BASE, MAX_RUNS, Axes, parse_axes
from reseed.sweep.job import to_dict
from reseed.sweep.method_files import method_name
from reseed.sweep.names import split_names
from reseed.sweep.studies import read_study, study_sweeps

COMMANDS_KEYS = ("sweep", "rare", "runs_per_job")


@dataclass(frozen=True)
class Request:
    command: Axes  # overrules the sweeps
    sweeps: list[Axes]
    shared: Axes  # holds wherever the sweeps say nothing
    study: str | None
    name: str | None  # of the sweep
    rare: list[str] | None
    runs_per_job: int | None

    @classmethod
    def read(cls, arguments: list[str], config: DictConfig) -> "Request":
        axes = parse_axes(arguments)
        choices = config.hydra.runtime.choices
        file, study = _single(axes, "study_file"), _single(axes, "study")
        methods, data = axes.pop("method", None), axes.pop("data", None)
        methods = split_names(_single(axes, "method_file", "")) or methods
        if file:
            study = Path(file).stem
            sweeps, shared = study_sweeps(read_study(Path(file)), methods)
        elif study:
            sweeps, shared = study_sweeps(to_dict(config.study, resolve=True), methods)
        else:
            sweeps, shared = [{"method": methods or [choices["method"]]}], {}
        name, rare, packing = (_single(axes, key, _single(shared, key)) for key in COMMANDS_KEYS)
        if packing is not None:
            require_count("runs_per_job", packing, MAX_RUNS)
        usual_data = shared.pop("data", [choices["data"]])
        for sweep in sweeps:
            sweep["data"] = data or sweep.get("data", usual_data)
        for given in (axes, shared, *sweeps):
            for key in given.keys() & {"method", BASE}:
                given[key] = [method_name(method) for method in given[key]]
        return cls(axes, sweeps, shared, study, name, split_names(rare or "") or None, packing)


def _single(axes: Axes, key: str, default: Any = None) -> Any:
    first, *others = axes.pop(key, [default])
    if others:
        raise ReseedError(f"A command takes one {key}. Run it once for each.")
    return first
