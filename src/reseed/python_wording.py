"""Errors are written in the command line's keys. This turns them into Python's arguments."""

import inspect
import re
import shlex
from collections.abc import Callable, Collection
from functools import partial, wraps
from typing import ParamSpec, TypeVar

from reseed.errors import DataKeys, ReseedError, Unclear

Arguments = ParamSpec("Arguments")
Returned = TypeVar("Returned")

WORDS = {"true": "True", "false": "False", "null": "None"}
KEY = r"data\.\w+|(?:config|columns|data|name|rare)(?==)"
PARTS = re.compile(
    rf"""
      (?<=\n\ \ )(?P<choice>'(?:config|data)=.*'|config=\S+)
    | (?<![\w./])(?P<quote>'?)(?P<key>{KEY}|\w+(?==(?:{"|".join(WORDS)})\b))
      (?:=(?P<value>\[[^\]]*\]|[\w-]+(?:[.,:][\w-]+)*))?(?P=quote)
    | (?<!\w)(?:'[^'\n]*'|"[^"\n]*"|`[^`\n]*`)  # the user's own text, or a whole command
    """,
    re.VERBOSE,
)


def for_python(
    function: Callable[Arguments, Returned], data_keys: Collection[str] = ()
) -> Callable[Arguments, Returned]:
    """The same function, with errors that say `fill=True` where a command's say `fill=true`.

    `data_keys` tell the key `data.log` from the file `data.csv`.
    """
    parameters = inspect.signature(function).parameters
    reword = partial(PARTS.sub, partial(_reworded, parameters, data_keys))

    @wraps(function)
    def call(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Returned:
        try:
            return function(*args, **kwargs)
        except ReseedError as error:
            error.args = tuple(map(reword, error.args))
            if isinstance(error, Unclear):
                error.spell = _as_arguments if "reading" in parameters else "data={}".format
            raise

    return call


def _reworded(parameters: Collection[str], data_keys: Collection[str], part: re.Match[str]) -> str:
    if part["choice"]:
        key, _, text = shlex.split(part["choice"])[0].partition("=")
        return f"{key}={text!r}"
    if not part["key"] or (part["quote"] and not part["value"]):
        return part[0]
    key, value = part["key"], part["value"] and _value(part["value"])
    name = key.removeprefix("data.")
    if name != key and name not in data_keys:
        return part[0]
    if key == "data.path":
        if value and "data_path" not in parameters:
            return part[0]
        name = "data_path" if value else "the path"
    elif key == "data.label":
        name = "labels"
    elif name != key and "reading" not in parameters:
        return f"data={{{name!r}: {value}}}" if value else f"data[{name!r}]"
    return f"{name}={value}" if value else name


def _as_arguments(settings: DataKeys) -> str:
    return ", ".join(f"{key}={value!r}" for key, value in settings.items())


def _value(typed: str) -> str:
    if typed.startswith("[") or "," in typed:
        return f"[{', '.join(map(_value, filter(None, typed.strip('[]').split(','))))}]"
    return typed if re.fullmatch(r"-?[\d.]+", typed) else WORDS.get(typed, repr(typed))
