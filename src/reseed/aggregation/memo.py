"""Results that are kept on the study or configuration that they are about, and go with it."""

from collections.abc import Callable, Hashable
from functools import wraps
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])


def remembered(function: Function) -> Function:
    """`functools.cache` would keep every finished study alive in a long Python session."""

    @wraps(function)
    def recalling(subject: object, *arguments: Hashable, **options: Hashable) -> Any:
        known = vars(subject).setdefault("_remembered", {})
        if (key := (function, *arguments, *options.items())) not in known:
            known[key] = function(subject, *arguments, **options)
        return known[key]

    return cast(Function, recalling)
