"""The version of each class in a method, so that a changed algorithm never pools with old runs."""

import sys
from collections.abc import Iterator
from inspect import getmodule, isfunction, unwrap
from pathlib import Path
from pkgutil import resolve_name
from types import CodeType
from typing import Any

from reseed.cache import digest
from reseed.files import checksum_of

INSTALLED = {"site-packages", "dist-packages"}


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
        parts = [code] if isfunction(code) else [v for c in code.__mro__ for v in vars(c).values()]
        functions = filter(isfunction, (unwrap(getattr(own, "__func__", own)) for own in parts))
        bound = [cell.cell_contents for cell in getattr(code, "__closure__", None) or ()]
        return digest([_instructions(own.__code__) for own in functions], repr(bound))[:12]
    number = getattr(sys.modules[module.__name__.partition(".")[0]], "__version__", None)
    is_installed = number and INSTALLED.intersection(Path(file).parts)
    return str(number) if is_installed else checksum_of(Path(file))[:12]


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
