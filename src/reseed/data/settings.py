"""The `data.*` settings, checked."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from reseed.data.builtin import BUILTIN
from reseed.data.names import Selection
from reseed.data.options import Options
from reseed.errors import ReseedError, did_you_mean


class Key(NamedTuple):
    default: Any
    allows: Callable[[Any], bool]
    expected: str


def _is_switch(value: Any) -> bool:
    return isinstance(value, bool)


def _is_number(value: Any) -> bool:
    return type(value) in (int, float) and math.isfinite(value)


def _is_name(value: Any) -> bool:
    # Hydra hands over a column called 2020 as a number.
    return (isinstance(value, str | Path) and value != "") or _is_number(value)


def _are_names(value: Any) -> bool:
    return _is_name(value) or (isinstance(value, list | tuple) and all(map(_is_name, value)))


def _is_amount(value: Any) -> bool:
    return _is_number(value) and value > 0


def _is_range(value: Any) -> bool:
    if not (isinstance(value, list | tuple) and len(value) == 2):
        return False
    given = [end for end in value if end is not None]
    return bool(given) and all(map(_is_number, given)) and given == sorted(set(given))


def _one_of(*choices: str) -> Key:
    return Key(choices[0], choices.__contains__, f"{', '.join(choices[:-1])} or {choices[-1]}")


AUTO = "auto"
BY_PREFIX = ("prefix", "_", ".", "-")  # as `data.group`: up to the ids' last separator, or this one
SINGLE_CELL, CYTOMETRY = "single_cell", "cytometry"

SWITCH = Key(False, _is_switch, "true or false")
NAME = Key(None, _is_name, """one name (quote commas and brackets: "key='a, b'")""")
NAMES = Key(None, _are_names, "a name, a pattern with *, or a list such as [a,b]")
COUNT = Key(None, lambda value: type(value) is int and value > 0, "a whole number above 0")
READING = {
    "path": NAME,
    "transpose": SWITCH._replace(default=None),
    "sheet": NAME,
    "layer": NAME,
    "header": SWITCH._replace(default=None),
    "columns": NAMES,
    "drop": NAMES,
    "compensate": SWITCH._replace(default=None),
    "label": NAME,
    "label_file": NAME,
    "label_prefix": Key(False, lambda v: _is_switch(v) or _is_name(v), "true, or a separator"),
    "keep_na_labels": SWITCH,
    "covariates": NAMES,
    "group": Key(None, lambda v: v is True or _is_name(v), "a column, or prefix"),
}
PREPROCESSING = {
    "missing": _one_of(AUTO, "median", "zero", "refuse"),
    "clip": Key(None, _is_range, "[low,high], with low below high and null for an open end"),
    "normalize": Key(
        AUTO, lambda v: v == AUTO or _is_switch(v) or _is_amount(v), "true or false, or a total"
    ),
    "log": Key(AUTO, lambda v: v == AUTO or _is_switch(v), "true or false"),
    "arcsinh": Key(AUTO, lambda v: v == AUTO or v is False or _is_amount(v), "a cofactor or false"),
    "standardize_samples": SWITCH,
    "top_features": COUNT,
    "top_by": _one_of(AUTO, "variance", "dispersion"),
    "scale": Key(True, lambda v: _is_switch(v) or v == "robust", "true or false, or robust"),
    "batch": NAME,
    "pca": COUNT,
    "unit_length": SWITCH,
}
KEYS = {
    "builtin": NAME._replace(default="digits"),
    "memory": NAME,
    "assay": _one_of(SINGLE_CELL, CYTOMETRY)._replace(default=None),
    **READING,
    **PREPROCESSING,
}
DEFAULTS = {name: key.default for name, key in KEYS.items()}
ALWAYS_RECORDED = ("log", "scale")
# What a step is when a record does not mention it.
UNRECORDED = {name: key.default for name, key in PREPROCESSING.items()} | {
    "missing": "median",
    "normalize": False,
    "arcsinh": False,
    "top_by": "variance",
}


def recorded(steps: Mapping[str, Any]) -> dict[str, Any]:
    """Most only if they are set, so that a new step changes no fingerprint."""
    own = {**steps} | ({} if steps["top_features"] else {"top_by": "variance"})
    return {n: value for n, value in own.items() if n in ALWAYS_RECORDED or value != UNRECORDED[n]}


@dataclass(frozen=True)
class Settings:
    builtin: str | None
    memory: str | None  # the name of the data that `run_study` holds
    path: Path | None
    transpose: bool | None
    sheet: str | None
    layer: str | None
    header: bool | None
    selection: Selection
    compensate: bool | None
    label: str | None
    label_file: Path | None
    label_prefix: bool | str
    keep_na_labels: bool
    covariates: tuple[str, ...]
    group: str | None
    assay: str | None
    preprocessing: dict[str, Any]  # as asked for, so some may be `auto`

    @classmethod
    def parse(cls, given: Mapping[str, Any]) -> "Settings":
        for name, value in given.items():
            if name not in KEYS:
                raise ReseedError(
                    f"data.{name} is not a setting.{did_you_mean(name, KEYS)} "
                    f"The settings are {', '.join(KEYS)}."
                )
            may_be_unset = KEYS[name].default is None or name == "builtin"
            if not (KEYS[name].allows(value) or (value is None and may_be_unset)):
                raise ReseedError(f"data.{name} must be {KEYS[name].expected}, not {value!r}.")
        values = {**DEFAULTS, **given}
        text = {
            n: str(v) for n, v in values.items() if KEYS[n].allows is _is_name and v is not None
        }
        _require_one_source(values)
        paths = {n: Path(text[n]).expanduser() for n in ("path", "label_file") if n in text}
        prefix = values["label_prefix"]
        return cls(
            text.get("builtin"),
            text.get("memory"),
            paths.get("path"),
            values["transpose"],
            text.get("sheet"),
            text.get("layer"),
            values["header"],
            Selection(_names(values["columns"]), _names(values["drop"])),
            values["compensate"],
            text.get("label"),
            paths.get("label_file"),
            prefix if _is_switch(prefix) else str(prefix),
            values["keep_na_labels"],
            _names(values["covariates"]),
            None
            if (group := values["group"]) is None
            else "prefix"
            if group in (True, "true")
            else str(group),
            values["assay"],
            {name: values[name] for name in PREPROCESSING},
        )

    @property
    def options(self) -> Options:
        own = self.sheet, self.layer, self.header, self.selection, self.compensate
        named = (*self.covariates, self.group, self.preprocessing["batch"])
        return Options(self.label, self.transpose, *own, _names([*filter(None, named)]))


def _names(given: Any) -> tuple[str, ...]:
    listed = given if isinstance(given, list | tuple) else [] if given is None else [given]
    return tuple(map(str, listed))


def _require_one_source(values: dict[str, Any]) -> None:
    if values["label_prefix"] and (values["label"] is not None or values["label_file"]):
        raise ReseedError("data.label_prefix takes the labels from the ids. Give no other labels.")
    if values["path"] is not None or values["memory"] is not None:
        return
    if values["builtin"] is None:
        raise ReseedError("This preset prepares your own file. Add data.path=FILE.")
    if values["builtin"] not in BUILTIN:
        raise ReseedError(
            f"There is no built-in data set {values['builtin']!r}. Choose {', '.join(BUILTIN)}, "
            "or give your own file as data.path=FILE."
        )
    for name, key in (READING | {"batch": NAME}).items():
        if values[name] != key.default:
            raise ReseedError(
                f"data.{name}={values[name]} is about your own file, but no file is given. "
                "Add data.path=FILE."
            )
