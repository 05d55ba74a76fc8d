"""Estimator objects as methods: each becomes a config, as if a YAML file had described it.

What no config can spell out, such as an array or a class inside a function, stays in this process
under a name.
"""

import inspect
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from copy import deepcopy
from itertools import count
from os import PathLike
from pkgutil import resolve_name
from typing import Any

import joblib
import numpy as np
from omegaconf import OmegaConf

from reseed.errors import ReseedError
from reseed.methods.foreign import CAPACITY_ARGUMENTS
from reseed.records import as_typed
from reseed.sweep.arguments import CONF, literal
from reseed.sweep.versions import version_of

APART = "__"  # between a method's name and the number that tells two objects of a class apart
TOKEN = re.compile(r"<\w+:[0-9a-f]{12}>")
INNER_SEED = "inner_random_state"  # in a config: the seed of the estimators among its arguments

configs: dict[str, dict[str, Any]] = {}
_values: dict[str, Any] = {}


@contextmanager
def as_methods(methods: Sequence[Any]) -> Iterator[list[str]]:
    """Names that `method=` takes meanwhile. Those that are names already stay as they are."""
    names, kinds = [], list(dict.fromkeys(map(type, methods)))
    try:
        for number, method in enumerate(methods):
            if not isinstance(method, str | PathLike):
                name, config = _described(method, kinds)
                configs[method := f"{name}{APART}{number}"] = config
            names.append(str(method))
        yield names
    finally:
        configs.clear()
        _values.clear()


def shown_name(method: str) -> str:
    return method.rpartition(APART)[0] if method in configs else method


def restored(node: Any) -> Any:
    """A config with the objects themselves in place of their names."""
    if not isinstance(node, dict):
        return _kept(node) if isinstance(node, str) and TOKEN.fullmatch(node) else node
    config = {key: restored(value) for key, value in node.items() if key != INNER_SEED}
    if INNER_SEED in node:
        for inner in _taking_seeds(config := deepcopy(config)):
            inner.random_state = node[INNER_SEED]
    return config


def shown_value(setting: Any) -> Any:
    """For a title: the object in place of its name, where it can be written as one word."""
    return _readable(restored(setting)) if TOKEN.fullmatch(str(setting)) else setting


def __getattr__(name: str) -> Any:
    """For a `_target_` that no import can reach."""
    if name.startswith("_"):
        raise AttributeError(name)
    return _kept(name)


def _kept(name: str) -> Any:
    if name not in _values:
        raise ReseedError(
            f"{name} exists only in the process that called run_study. Leave out the launcher, or "
            "describe the method in a YAML file."
        )
    return _values[name]


def _described(estimator: Any, kinds: list[type]) -> tuple[str, dict[str, Any]]:
    if isinstance(estimator, type) or not any(
        hasattr(estimator, a) for a in ("fit", "fit_predict")
    ):
        raise ReseedError(
            f"method={estimator!r} is neither a method's name nor an estimator, such as Birch()."
        )
    kind, given = type(estimator), _arguments(estimator)
    if kind.__module__.startswith("reseed.methods."):
        return _as_reseeds(kind.__name__, given)
    config = {name: _spelled(value) for name, value in _changed(estimator).items()}
    config |= {INNER_SEED: "${seed}"} if [*_taking_seeds(given)] else {}
    return _name(kind, kinds), {"_target_": _target(kind)} | config


def _arguments(estimator: Any) -> dict[str, Any]:
    """All but its seed."""
    kind, parameters = type(estimator), inspect.signature(type(estimator)).parameters
    named = (
        n for n, own in parameters.items() if own.kind not in (own.VAR_POSITIONAL, own.VAR_KEYWORD)
    )
    try:
        return {name: getattr(estimator, name) for name in named if name != "random_state"}
    except AttributeError as error:
        raise ReseedError(
            f"method={kind.__name__}() must keep each argument as an attribute of the same name, "
            f"as scikit-learn's estimators do. It lacks {error.name}."
        ) from None


def _changed(estimator: Any) -> dict[str, Any]:
    parameters = inspect.signature(type(estimator)).parameters
    return {
        name: value
        for name, value in _arguments(estimator).items()
        if name in CAPACITY_ARGUMENTS or repr(value) != repr(parameters[name].default)
    }


def _is_estimator(value: Any) -> bool:
    return hasattr(value, "get_params") and not isinstance(value, type)


def _taking_seeds(value: Any) -> Iterator[Any]:
    """The estimators in it, at any depth, that have a `random_state`."""
    if _is_estimator(value):
        yield from [value] * hasattr(value, "random_state")
        value = _arguments(value)
    parts = [*value.values()] if isinstance(value, dict) else value
    for part in parts if isinstance(parts, list | tuple) else ():
        yield from _taking_seeds(part)


def _name(kind: type, kinds: list[type]) -> str:
    """Its package tells it from a namesake, or else a number does."""
    name, package = kind.__name__.lower(), _package(kind)
    namesakes = [own for own in kinds if own.__name__.lower() == name]
    twins = [own for own in namesakes if _package(own) == package]
    if twins != namesakes or (CONF / "method" / f"{name}.yaml").exists():
        name = f"{package}_{name}"
    return f"{name}_{twins.index(kind) + 1}" if len(twins) > 1 else name


def _package(kind: type) -> str:
    return kind.__module__.partition(".")[0].replace("__main__", "my")


def _as_reseeds(class_name: str, given: dict[str, Any]) -> tuple[str, dict[str, Any]]:
    """Its own method's file with these values, so that it finds the runs of `reseed run`."""
    files: dict[str, Any] = {path.stem: OmegaConf.load(path) for path in CONF.glob("method/*.yaml")}
    name = next(n for n, own in files.items() if own.estimator._target_ == f"reseed.{class_name}")
    bases = [files[base] for base in files[name].pop("defaults", [])]
    config: Any = OmegaConf.to_container(OmegaConf.merge(*bases, files[name]))
    for argument, value in given.items():
        config[config["estimator"][argument].strip("${}")] = _spelled(value)
    return name, config


def _target(kind: type) -> str:
    with suppress(ImportError, AttributeError, ValueError):
        if resolve_name(path := f"{kind.__module__}.{kind.__qualname__}") is kind:
            return path
    names = (f"{kind.__name__}{'_' * namesakes}" for namesakes in count())
    name = next(name for name in names if _values.setdefault(name, kind) is kind)
    return f"{__name__}.{name}"


def _spelled(value: Any) -> Any:
    plain = value.item() if isinstance(value, np.generic) else value
    if isinstance(plain, str | int | float | None):
        return literal(plain)
    _values[token := _token(value)] = value
    return token


def _token(value: Any) -> str:
    return f"<{type(value).__name__}:{joblib.hash(_content(value))[:12]}>"


def _content(value: Any) -> Any:
    """What decides its results: arguments and code, but no seed and nothing fitted."""
    if isinstance(value, list | tuple):
        return [*map(_content, value)]
    if isinstance(value, dict):
        return {key: _content(item) for key, item in value.items()}
    if inspect.isfunction(value) or inspect.isclass(value):
        return [value.__qualname__, version_of(value)]
    if _is_estimator(value):
        kind = getattr(value, "version", None) or _content(type(value))
        return [type(value).__name__, kind, _content(_arguments(value))]
    return [value, version_of(type(value))] if hasattr(value, "fit") else value


def _readable(value: Any) -> str:
    if _is_estimator(value):
        arguments = (f"{name}={_readable(own)}" for name, own in _changed(value).items())
        return f"{type(value).__name__}({','.join(arguments)})"
    if isinstance(value, tuple) and len(value) == 2 and _is_estimator(value[1]):
        return _readable(value[1])  # a pipeline's step, without its name
    if isinstance(value, list | tuple):
        return f"[{','.join(map(_readable, value))}]"
    is_plain = isinstance(value, str | int | float | np.generic | None)
    return as_typed(value) if is_plain else _token(value)
