"""The version of each class in a method, so that a changed algorithm never pools with old runs."""

import sys
from collections.abc import Iterator
from inspect import getmodule, isclass, isfunction, unwrap
from pathlib import Path
from pkgutil import resolve_name
from types import CodeType
from typing import Any

import joblib
import numpy as np

from reseed.cache import digest
from reseed.files import checksum_of

INSTALLED = {"site-packages", "dist-packages"}
CONSTANTS = (str, int, float, tuple, frozenset, np.ndarray)


def is_reseeds(target: str) -> bool:
    return target.rpartition(".")[0] == "reseed"


def versions(estimator: dict[str, Any]) -> dict[str, str]:
    """By target. reseed's own classes are left out for as long as they are at version 1."""
    found = {}
    for target in _targets(estimator):
        if not is_reseeds(target):
            found[target] = version_of(resolve_name(target))
        elif (own := resolve_name(target).version) > 1:
            found[target] = str(own)
    return found


def version_of(code: Any) -> str:
    """Of a class or function: that of its installed package, or else a hash of its source."""
    module = getmodule(code)
    file = getattr(module, "__file__", None)
    if module is None or file is None or module.__name__ == "__main__" or "<" in code.__qualname__:
        # A script or a notebook has much else in it, and changes for other reasons.
        return digest(_spelled(code, set()))[:12]
    number = getattr(sys.modules[module.__name__.partition(".")[0]], "__version__", None)
    is_installed = number and INSTALLED.intersection(Path(file).parts)
    return str(number) if is_installed else checksum_of(Path(file))[:12]


def _spelled(value: Any, seen: set[int]) -> Any:
    """Code with its defaults, its constants, and the helpers of its module that it calls."""
    value = unwrap(getattr(value, "__func__", value)) if callable(value) else value
    if not (isfunction(value) or isclass(value)):
        return joblib.hash(value) if isinstance(value, np.ndarray) else _instructions(value)
    if id(value) in seen:
        return value.__name__
    seen.add(id(value))
    if isclass(value):
        given = []
        named = [(n, getattr(value, n, None)) for base in value.__mro__ for n in vars(base)]
    else:
        given = [*(value.__defaults__ or ()), *(value.__kwdefaults__ or {}).values()]
        given += [value.__code__, *(cell.cell_contents for cell in value.__closure__ or ())]
        named = [(name, value.__globals__.get(name)) for name in _names(value.__code__)]
    for name, part in named:
        is_constant = isinstance(part, CONSTANTS) and not name.startswith("__")
        is_helper = callable(part) and getattr(part, "__module__", None) == value.__module__
        if is_constant or is_helper:
            given.append(part)
    return [_spelled(part, seen) for part in given]


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for inner in code.co_consts:
        yield from _names(inner) if isinstance(inner, CodeType) else ()


def _instructions(code: Any) -> Any:
    if isinstance(code, CodeType):
        return [code.co_code.hex(), code.co_names, [*map(_instructions, code.co_consts)]]
    return sorted(map(repr, code)) if isinstance(code, frozenset) else repr(code)


def _targets(node: Any) -> Iterator[str]:
    if isinstance(node, dict):
        yield from filter(None, [node.get("_target_")])
        node = list(node.values())
    for item in node if isinstance(node, list) else ():
        yield from _targets(item)
