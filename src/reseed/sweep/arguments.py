"""Between the command line, Hydra's override grammar and plain values."""

import re
from collections.abc import Iterable, Mapping
from itertools import islice
from pathlib import Path
from typing import Any

from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Override, Quote, QuotedString
from hydra.errors import HydraException
from omegaconf import OmegaConf

from reseed.errors import ReseedError, as_one_argument
from reseed.sweep.names import split_names

PACKAGE = Path(__file__).parents[1]
CONF = PACKAGE / "conf" if (PACKAGE / "conf").is_dir() else PACKAGE.parents[1] / "conf"
PRIMARY = "config"
MAX_RUNS = 100_000
YAML = (".yaml", ".yml")
GROUPS = ("method", "data", "study")
FILE_KEYS = ("method_file", "study_file")  # what a group becomes when it names a file
BASE = "base"  # the key by which one method names another
TEXT_KEYS = (
    "name",
    "sweep",
    "data.path",
    "data.memory",
    "data.label",
    "data.label_file",
    "data.sheet",
    "data.layer",
    "data.batch",
    "data.group",
)
NAME_LIST_KEYS = ("data.columns", "data.drop", "data.covariates")
LIST_KEYS = ("rare", "data.clip", *NAME_LIST_KEYS)  # whose one value is a list
RESOLVER = re.compile(r"\$\{([\w.]+):")

Axes = dict[str, list[Any]]  # each key's values; a sweep is their product


class Interpolation(str):
    """A value that refers to other keys, and so is resolved for each run."""


def key_of(argument: str) -> str:
    return argument.partition("=")[0].lstrip("+~")


def top(key: str) -> str:
    return key.partition(".")[0]


def leaves(tree: Mapping[Any, Any], prefix: str = "") -> dict[str, Any]:
    """Nested settings under dotted keys."""
    flat: dict[str, Any] = {}
    for name, value in tree.items():
        key = f"{prefix}{name}"
        flat |= leaves(value, f"{key}.") if isinstance(value, dict) else {key: value}
    return flat


def for_hydra(argument: str) -> str:
    """An argument as typed, in the form that Hydra needs.

    Hydra would refuse a key that the default method lacks, even if a swept method has it.
    So every key is forced in here, and checked once all the methods are known.
    """
    key, equals, value = argument.partition("=")
    key = key.lstrip("+")
    if not equals or key.startswith("~"):
        return argument
    if key == "study" and value.endswith(YAML):
        return f"++study_file={render(value)}"
    if key == "method" and any(name.endswith(YAML) for name in split_names(value)):
        return f"++method_file={render(value)}"
    if key == "rare":
        return f"++rare={render(value)}"
    if key in NAME_LIST_KEYS and value != "null":
        return f"++{key}={render(split_names(value))}"
    if key in GROUPS:
        return f"{key}={value}"
    return f"++{key}={render(value) if key in TEXT_KEYS and _is_one_text(value) else value}"


def for_users(argument: str) -> str:
    """The inverse of `for_hydra`, for showing a command to the user."""
    if not argument.startswith("++"):
        return argument
    key, _, value = argument.lstrip("+").partition("=")
    bare = value.removeprefix("'").removesuffix("'")
    if key in NAME_LIST_KEYS and value != "null":
        bare = as_one_argument(split_names(value))
    typed = f"{key.removesuffix('_file') if key in FILE_KEYS else key}={bare}"
    return typed if for_hydra(typed) == argument else f"{key}={value}"


def _is_one_text(value: str) -> bool:
    """So that `007` and `data (1).csv` stay as typed, and `a.csv,b.csv` is still a sweep."""
    if value == "null" or (value[:1] in ("'", '"') and value[-1] == value[0]):
        return False
    return "," not in value or Path(value).exists()


def calls_resolver(value: Any) -> bool:
    """As `${oc.env:HOME}/a.csv` does, unless a file really has that name."""
    names = RESOLVER.findall(value) if isinstance(value, str) else []
    return any(map(OmegaConf.has_resolver, names)) and not Path(value).exists()


def literal(value: Any) -> Any:
    """For OmegaConf, which would take any `${x}` in the user's text for a reference to a key."""
    if not isinstance(value, str) or isinstance(value, Interpolation) or calls_resolver(value):
        return value
    return value.replace("${", r"\${")


def render(value: Any) -> str:
    """A value in Hydra's grammar."""
    if isinstance(value, str):
        return QuotedString(literal(value), Quote.single).with_quotes()
    if isinstance(value, list):
        return f"[{','.join(map(render, value))}]"
    return "null" if value is None else repr(value)


def parse(argument: str) -> Override:
    try:
        return OverridesParser.create().parse_override(argument)
    except HydraException as error:
        raise _unreadable(argument, error) from None


def parse_axes(arguments: Iterable[str]) -> Axes:
    axes: Axes = {}
    for argument in arguments:
        override = parse(argument)
        swept = override.is_sweep_override()
        try:
            values: list[Any] = [*islice(override.sweep_iterator(), MAX_RUNS + 1)] if swept else []
        except HydraException as error:
            raise _unreadable(argument, error) from None
        if override.is_delete() or (swept and not values):
            typed = argument.lstrip("+")
            raise ReseedError(f"{typed} leaves {override.key_or_group} with no value. Give it one.")
        axes[override.key_or_group] = list(map(plain, values if swept else [override.value()]))
    return axes


def plain(value: Any) -> Any:
    """The inverse of `literal`."""
    text = value.text if isinstance(value, QuotedString) else value
    return text.replace(r"\${", "${") if isinstance(text, str) else text


def _unreadable(argument: str, error: HydraException) -> ReseedError:
    return ReseedError(
        f"Cannot read {argument.lstrip('+')}: {str(error).splitlines()[0]}. Write key=value, "
        "key=a,b,c or 'key=range(10)'. Text with commas, brackets or accents needs "
        "quotes inside the shell's own: \"key='my text (1)'\"."
    )
