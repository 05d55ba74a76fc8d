"""Values that nobody can change once they are made."""

from typing import Any

import numpy as np
from immutabledict import immutabledict


class Frozen:
    """For frozen dataclasses. Their lists, dictionaries and arrays become read-only too."""

    def __post_init__(self) -> None:
        self.__setstate__(vars(self))

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update({name: read_only(value) for name, value in state.items()})


def read_only(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        value = value.view()
        value.flags.writeable = False
    elif isinstance(value, dict | immutabledict):
        value = immutabledict({key: read_only(item) for key, item in value.items()})
    elif type(value) in (list, tuple):
        value = tuple(map(read_only, value))
    return value
