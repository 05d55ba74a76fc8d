"""Studies: several sweeps, each with a grid of its own, written down in YAML."""

from pathlib import Path
from typing import Any

import yaml

from reseed.errors import ReseedError
from reseed.sweep.arguments import TEXT_KEYS, Axes, parse_axes

EXAMPLE = "sweeps:\n  - {method: kmeans, k: [10, 50]}\n  - {method: som, grid: [5, 10]}"


def read_study(path: Path) -> Any:
    try:
        return yaml.safe_load(path.read_bytes())
    except (OSError, yaml.YAMLError) as error:
        raise ReseedError(f"Cannot read the study {path}: {error}") from None


def study_sweeps(study: Any, only: list[str] | None) -> tuple[list[Axes], Axes]:
    """The sweeps, of `only` these methods if any are given, and the keys that they share."""
    entries = study.get("sweeps") if isinstance(study, dict) else None
    if not (isinstance(entries, list) and entries and all(isinstance(e, dict) for e in entries)):
        raise ReseedError(f"A study needs a list of sweeps, such as:\n{EXAMPLE}")
    shared = _axes({key: value for key, value in study.items() if key != "sweeps"})
    sweeps = [_axes(entry) for entry in entries]
    if not all("method" in sweep for sweep in sweeps):
        raise ReseedError(f"Each sweep of a study needs a method, such as:\n{EXAMPLE}")
    methods = list(dict.fromkeys(method for sweep in sweeps for method in sweep["method"]))
    wanted = only or methods
    for method in set(wanted) - set(methods):
        raise ReseedError(f"The study has no sweep of {method}. It has: {', '.join(methods)}.")
    for sweep in sweeps:
        sweep["method"] = [method for method in sweep["method"] if method in wanted]
    return [sweep for sweep in sweeps if sweep["method"]], shared


def _axes(entry: dict[str, Any], prefix: str = "") -> Axes:
    axes: Axes = {}
    for name, value in entry.items():
        key = f"{prefix}{name}"
        if isinstance(value, dict):
            axes |= _axes(value, f"{key}.")
        elif isinstance(value, str) and key not in TEXT_KEYS:
            axes |= parse_axes([f"{key}={value}"])  # such as range(25)
        elif value == []:
            raise ReseedError(f"The study gives {key} an empty list. Give it a value.")
        else:
            axes[key] = value if isinstance(value, list) else [value]
    return axes
