"""Other people's clusterers: a YAML file with `_target_` becomes a choice of `method`."""

import inspect
import re
import sys
from pathlib import Path
from typing import Any

import yaml
from hydra.core.config_store import ConfigStore
from omegaconf import DictConfig, OmegaConf

from reseed.errors import ReseedError, did_you_mean
from reseed.methods.foreign import CAPACITY_ARGUMENTS
from reseed.sweep import objects
from reseed.sweep.arguments import BASE, CONF, GROUPS, YAML
from reseed.sweep.job import arguments_of, to_dict

EXAMPLE = "_target_: sklearn.cluster.Birch\nthreshold: 0.5"
USUAL_CAPACITY = 20


def method_name(method: Any) -> Any:
    """The name by which Hydra finds this method, which is read first if it is a file."""
    if method in objects.configs:
        return _stored(method, objects.configs[method], "method=")
    if not (isinstance(method, str) and method.endswith(YAML)):
        return method
    path = Path(method).expanduser()
    name = re.sub(r"[^\w-]", "_", path.stem, flags=re.ASCII)
    if (CONF / "method" / f"{name}.yaml").exists():
        raise ReseedError(f"reseed has a method called {name}. Give {path} another name.")
    given = _read(path)
    if (folder := str(path.absolute().parent)) not in sys.path:
        sys.path.append(folder)  # so that a class can lie beside its file
    return _stored(name, given, path)


def _stored(name: str, given: dict[str, Any], source: Path | str) -> str:
    config = _with_keys(dict(given), source) if "_target_" in given else given
    ConfigStore.instance().store(name, config, group="method", package="_global_")
    return name


def _read(path: Path) -> dict[str, Any]:
    try:
        loaded = OmegaConf.load(path)
    except (OSError, ValueError, yaml.YAMLError) as error:
        raise ReseedError(f"Cannot read the method {path}: {error}") from None
    given = to_dict(loaded, resolve=False) if isinstance(loaded, DictConfig) else {}
    estimator = given.get("estimator", given)
    if not (isinstance(estimator, dict) and isinstance(estimator.get("_target_"), str)):
        raise ReseedError(f"{path} must name a class and its arguments, such as:\n{EXAMPLE}")
    return given


def _with_keys(given: dict[str, Any], path: Path | str) -> dict[str, Any]:
    """Each argument becomes a key that can be swept. The seed and the capacity are wired up."""
    accepted = arguments_of(given["_target_"])
    takes_any = any(a.kind is inspect.Parameter.VAR_KEYWORD for a in accepted.values())
    for name in sorted(given.keys() - accepted.keys() - {"_target_", objects.INNER_SEED}):
        if not takes_any:
            raise ReseedError(
                f"{given['_target_']} in {path} takes no {name!r}.{did_you_mean(name, accepted)} "
                f"It takes: {', '.join(accepted)}."
            )
    keys: dict[str, Any] = {}
    estimator = {"_target_": given["_target_"]}
    capacity = next((name for name in CAPACITY_ARGUMENTS if name in accepted), None)
    usual = None if given.get("distance_threshold") else USUAL_CAPACITY  # scikit-learn takes one
    if capacity:
        given.setdefault(capacity, usual)
    if capacity and given[capacity] is not None:
        keys = {"capacity": given[capacity], "k": "${capacity}"}
        estimator[capacity] = "${k}"
    if "random_state" in accepted:
        estimator["random_state"] = "${seed}"
    taken = {*OmegaConf.load(CONF / "config.yaml"), *GROUPS, BASE, "estimator", *keys}
    for name, value in given.items():
        if name in taken or isinstance(value, dict) or "${" in str(value):
            estimator.setdefault(name, value)
        elif name not in estimator:
            keys[name], estimator[name] = value, f"${{{name}}}"
    return keys | {"estimator": estimator}
