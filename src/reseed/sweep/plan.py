"""From swept keys to the distinct jobs that they describe."""

import math
from collections.abc import Callable, Iterator
from copy import deepcopy
from functools import cache
from itertools import product
from typing import Any, NamedTuple

from omegaconf import DictConfig, OmegaConf

from reseed.errors import ReseedError, did_you_mean
from reseed.sweep.arguments import MAX_RUNS, Axes, render
from reseed.sweep.job import Job, keys_read, to_dict

EVERY_METHODS_KEYS = {"name", "seed", "scatter_seeds"}


class Launch(NamedTuple):
    job: Job
    overrides: list[str]  # from which Hydra's launcher composes the same job


def plan(sweeps: list[Axes], compose: Callable[[list[str]], DictConfig]) -> list[Launch]:
    """Each method sweeps only the keys that it reads. A key that none reads is an error."""

    @cache  # composing costs as much as a fit, so it is done once per method and data set
    def defaults(method: str, data: str) -> dict[str, Any]:
        raw = to_dict(compose([f"method={method}", f"data={data}"]), resolve=False)
        return {key: value for key, value in raw.items() if key != "hydra"}

    grids, given, valid, used = [], set(), set(), set()
    for sweep in sweeps:
        axes = {key: values for key, values in sweep.items() if key not in ("method", "data")}
        given |= set(axes)
        for data, method in product(sweep["data"], sweep["method"]):
            raw = defaults(method, data)
            valid |= _keys_used(raw, {})
            own = {key: axes[key] for key in axes if key in _keys_used(raw, axes)}
            used |= set(own)
            if "seed" in own and "seed" not in keys_read(raw):
                own["seed"] = own["seed"][:1]
            grids.append((method, data, own))

    for key in sorted(given - used):
        raise ReseedError(_unused(key, valid, {method for method, _, _ in grids}))
    if sum(math.prod(map(len, own.values())) for _, _, own in grids) > MAX_RUNS:
        raise ReseedError(
            f"This sweep has more than {MAX_RUNS:,} runs, which is the limit. "
            "Use fewer seeds or settings, or split it into several commands."
        )
    return [
        launch
        for method, data, own in grids
        for launch in _launches(method, data, defaults(method, data), own)
    ]


def _keys_used(raw: dict[str, Any], axes: Axes) -> set[str]:
    """A key that is given hides the keys behind its default, as `k` hides `capacity`."""
    read = keys_read(raw | dict.fromkeys(axes.keys() & raw.keys() - {"estimator"}))
    return EVERY_METHODS_KEYS | read | {f"data.{key}" for key in raw["data"]}


def _unused(key: str, valid: set[str], methods: set[str]) -> str:
    if key in valid:
        return f"{key} has no effect, because another key that you gave sets the same. Drop one."
    valid = valid | {"method", "data", "study", "sweep", "rare"}
    return (
        f"{key!r} is not a setting of {' or '.join(sorted(methods))}.{did_you_mean(key, valid)} "
        f"The valid keys are: {', '.join(sorted(valid))}."
    )


def _launches(method: str, data: str, raw: dict[str, Any], axes: Axes) -> Iterator[Launch]:
    config = OmegaConf.create(deepcopy(raw))
    keys = sorted(axes, key=lambda key: (not key.startswith("data."), key == "seed"))
    for values in product(*(axes[key] for key in keys)):
        overrides = [f"method={method}", f"data={data}"]
        for key, value in zip(keys, values, strict=True):
            literal = value.replace("${", r"\${") if isinstance(value, str) else value
            OmegaConf.update(config, key, literal, merge=False)
            overrides.append(f"{key}={render(value)}")
        yield Launch(Job.from_config(method, config), overrides)
