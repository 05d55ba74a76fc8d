"""Studies: several sweeps, each with a grid of its own, written down in YAML."""

from pathlib import Path
from typing import Any

import yaml

from reseed.errors import ReseedError
from reseed.sweep import objects
from reseed.sweep.arguments import (
    LIST_KEYS,
    NAME_LIST_KEYS,
    TEXT_KEYS,
    Axes,
    leaves,
    parse_axes,
    render,
)

EXAMPLE = "sweeps:\n  - {method: kmeans, k: [10, 50]}\n  - {method: som, grid: [5, 10]}"


def read_study(path: Path) -> Any:
    try:
        return yaml.load(path.read_bytes(), yaml.BaseLoader)  # all text: a name may be 010 or no
    except (OSError, yaml.YAMLError) as error:
        raise ReseedError(f"Cannot read the study {path}: {error}") from None


def study_sweeps(study: Any, only: list[str] | None) -> tuple[list[Axes], Axes]:
    """The sweeps, of `only` these methods if any are given, and the keys that they share."""
    entries = study.get("sweeps") if isinstance(study, dict) else None
    if not (isinstance(entries, list) and entries and all(isinstance(e, dict) for e in entries)):
        raise ReseedError(f"A study needs a list of sweeps, such as:\n{EXAMPLE}")
    shared = axes_of({key: value for key, value in study.items() if key != "sweeps"})
    sweeps = [axes_of(entry) for entry in entries]
    if not all("method" in sweep for sweep in sweeps):
        raise ReseedError(f"Each sweep of a study needs a method, such as:\n{EXAMPLE}")
    methods = list(dict.fromkeys(method for sweep in sweeps for method in sweep["method"]))
    wanted = only or methods
    for method in filter(objects.configs.__contains__, wanted):  # each is a sweep of its own
        sweeps.append({"method": [method]})
        methods.append(method)
    for method in set(wanted) - set(methods):
        raise ReseedError(f"The study has no sweep of {method}. It has: {', '.join(methods)}.")
    for sweep in sweeps:
        sweep["method"] = [method for method in sweep["method"] if method in wanted]
    return [sweep for sweep in sweeps if sweep["method"]], shared


def axes_of(entry: dict[str, Any]) -> Axes:
    """Settings from a YAML file, in which a list is swept."""
    axes: Axes = {}
    for key, value in leaves(entry).items():
        if value == []:
            raise ReseedError(f"A file gives {key} an empty list. Give it a value.")
        if key == "rare":
            axes[key] = [render(value) if isinstance(value, list) else value]
        elif key in NAME_LIST_KEYS:
            axes[key] = [value]
        else:
            items = value if isinstance(value, list) else [value]
            values = [parsed for item in items for parsed in _values(key, item)]
            axes[key] = [values] if key in LIST_KEYS and len(items) > 1 else values
    return axes


def _values(key: str, item: Any) -> list[Any]:
    """As on the command line, so that `range(25)` works."""
    if not isinstance(item, str) or (key in (*TEXT_KEYS, "study") and item != "null"):
        return [item]
    return parse_axes([f"{key}={item}"])[key]
