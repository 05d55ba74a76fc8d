"""Estimator objects as methods: each becomes a config, as if a YAML file had described it.

What no config can spell out, such as an array or a class inside a function, stays in this process
under a name.
"""

import inspect
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from os import PathLike
from pkgutil import resolve_name
from typing import Any

import joblib
import numpy as np
from omegaconf import OmegaConf

from reseed.errors import ReseedError
from reseed.methods.foreign import CAPACITY_ARGUMENTS
from reseed.sweep.arguments import CONF, literal
from reseed.sweep.versions import version_of

APART = "__"  # between a method's name and the number that tells two objects of a class apart
TOKEN = re.compile(r"<\w+:[0-9a-f]{12}>")

configs: dict[str, dict[str, Any]] = {}
_values: dict[str, Any] = {}


@contextmanager
def as_methods(methods: Iterable[Any]) -> Iterator[list[str]]:
    """Names that `method=` takes meanwhile. Those that are names already stay as they are."""
    names = []
    try:
        for number, method in enumerate(methods):
            if not isinstance(method, str | PathLike):
                name, config = _described(method)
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
    if isinstance(node, dict):
        return {key: restored(value) for key, value in node.items()}
    return _kept(node) if isinstance(node, str) and TOKEN.fullmatch(node) else node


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


def _described(estimator: Any) -> tuple[str, dict[str, Any]]:
    if isinstance(estimator, type) or not any(
        hasattr(estimator, a) for a in ("fit", "fit_predict")
    ):
        raise ReseedError(
            f"method={estimator!r} is neither a method's name nor an estimator, such as Birch()."
        )
    kind, parameters = type(estimator), inspect.signature(type(estimator)).parameters
    named = (
        n for n, own in parameters.items() if own.kind not in (own.VAR_POSITIONAL, own.VAR_KEYWORD)
    )
    try:
        given = {name: getattr(estimator, name) for name in named if name != "random_state"}
    except AttributeError as error:
        raise ReseedError(
            f"method={kind.__name__}() must keep each argument as an attribute of the same name, "
            f"as scikit-learn's estimators do. It lacks {error.name}."
        ) from None
    if kind.__module__.startswith("reseed.methods."):
        return _as_reseeds(kind.__name__, given)
    changed = {
        name: _spelled(value)
        for name, value in given.items()
        if name in CAPACITY_ARGUMENTS or repr(value) != repr(parameters[name].default)
    }
    return kind.__name__.lower(), {"_target_": _target(kind)} | changed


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
    version = version_of(value) if inspect.isfunction(value) else joblib.hash(value)
    if hasattr(value, "fit"):
        version = joblib.hash([version, getattr(value, "version", None) or version_of(type(value))])
    _values[token := f"<{type(value).__name__}:{joblib.hash(version)[:12]}>"] = value
    return token
