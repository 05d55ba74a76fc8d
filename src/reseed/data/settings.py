"""The `data.*` settings, checked."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from reseed.data.builtin import BUILTIN
from reseed.data.preprocessing import STEPS
from reseed.errors import ReseedError, did_you_mean

DEFAULTS = {"builtin": "digits", "path": None, "label": None, "log": False, "scale": True}


@dataclass(frozen=True)
class Settings:
    builtin: str
    path: Path | None
    label: str | None
    preprocessing: dict[str, Any]

    @classmethod
    def parse(cls, given: Mapping[str, Any]) -> "Settings":
        for key in given:
            if key not in DEFAULTS:
                raise ReseedError(
                    f"data.{key} is not a setting.{did_you_mean(key, DEFAULTS)} "
                    f"The settings are {', '.join(DEFAULTS)}."
                )
        given = {**DEFAULTS, **given}
        builtin, path, label = str(given["builtin"]), _name(given, "path"), _name(given, "label")
        if builtin not in BUILTIN:
            raise ReseedError(
                f"There is no built-in data set {builtin!r}. Choose {' or '.join(BUILTIN)}, "
                "or give your own file as data.path=FILE."
            )
        if label and not path:
            raise ReseedError(
                f"data.label={label} names a column of your own file, but no file is given. "
                "Add data.path=FILE."
            )
        switches = {key: _switch(given, key) for key in STEPS}
        return cls(builtin, Path(path).expanduser() if path else None, label, switches)


def _name(given: Mapping[str, Any], key: str) -> str | None:
    value = given[key]
    if value is None:
        return None
    # Hydra hands over a column called 2020 as a number.
    if isinstance(value, bool) or not isinstance(value, str | int | float | Path) or value == "":
        raise ReseedError(
            f"data.{key} must be one name, not {value!r}. "
            f"""Quote a name that has commas or brackets: "data.{key}='a, b'"."""
        )
    return str(value)


def _switch(given: Mapping[str, Any], key: str) -> bool:
    if not isinstance(given[key], bool):
        raise ReseedError(f"data.{key} must be true or false, not {given[key]!r}.")
    return given[key]
