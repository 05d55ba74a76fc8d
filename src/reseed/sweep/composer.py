"""Composing each job's config without reading and merging the same YAML files for every job."""

import uuid
from copy import deepcopy
from typing import Any, cast

from hydra.core.config_loader import ConfigLoader
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf, open_dict

from reseed.sweep.arguments import BASE, GROUPS, PRIMARY, leaves, parse, parse_axes, render, top
from reseed.sweep.command import is_users_group
from reseed.sweep.job import to_dict

_composed: dict[tuple[Any, ...], DictConfig] = {}  # per process, so that workers have it too


class CachingLoader:
    """Hydra's config loader, composing once per choice of groups. That costs as much as a fit."""

    def __init__(self, loader: ConfigLoader, set_by_files: set[str]) -> None:
        self._loader, self._set_by_files = loader, set_by_files
        self._sweep = uuid.uuid4()

    def load_sweep_config(self, master: DictConfig, overrides: list[str]) -> DictConfig:
        choices = [o for o in overrides if o.partition("=")[0] in (*GROUPS, BASE)]
        key = (self._sweep, *choices)
        if key not in _composed:
            _composed[key] = self._compose(master, choices)
        config = deepcopy(_composed[key])
        for setting in (parse(o) for o in overrides if o not in choices):
            _set(config, setting.key_or_group, setting.value())
        config.hydra.overrides.task = list(overrides)
        return config

    def _compose(self, master: DictConfig, choices: list[str]) -> DictConfig:
        """With `base=NAME`, that method's estimator and keys become part of this one's."""
        groups = [choice for choice in choices if not choice.startswith(f"{BASE}=")]
        config = self._load(master, groups)
        (name,) = parse_axes(set(choices) - set(groups)).get(BASE, [None])
        if name is None:
            return config
        base = self._load(master, [*groups, f"method={name}"])
        own = {k: v for k, v in to_dict(base, resolve=False).items() if k not in ("hydra", "data")}
        estimator = own.pop("estimator")
        estimator.pop("random_state", None)  # the method that builds on it chooses its seeds
        with open_dict(config):
            config.merge_with({"k": None} | own | {BASE: name})  # k is shared, if the base has one
            config.estimator[BASE] = estimator
        return config

    def _load(self, master: DictConfig, groups: list[str]) -> DictConfig:
        """The settings in the user's files come back as overrides, so here they are undone."""
        typed = cast(list[str], OmegaConf.to_container(master.hydra.overrides.task))
        config = self._loader.load_sweep_config(master, [*filter(is_users_group, typed), *groups])
        if self._set_by_files:
            search_path = f"hydra.searchpath={render(list(master.hydra.searchpath))}"
            usual = self._loader.load_configuration(PRIMARY, [search_path, *groups], RunMode.RUN)
            for key, value in leaves(to_dict(usual, resolve=False)).items():
                if self._set_by_files & {key, top(key)}:
                    _set(config, key, value)
        return config

    def __getattr__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "_loader"), name)


def _set(config: DictConfig, key: str, value: Any) -> None:
    OmegaConf.update(config, key, value, merge=False, force_add=True)
