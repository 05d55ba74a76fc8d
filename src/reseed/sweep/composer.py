"""Composing each job's config without reading and merging the same YAML files for every job."""

from copy import deepcopy
from typing import Any

from hydra.core.config_loader import ConfigLoader
from omegaconf import DictConfig, OmegaConf

from reseed.sweep.arguments import GROUPS, literal, parse_axes

_composed: dict[tuple[str, ...], DictConfig] = {}  # per process, so that workers have it too


class CachingLoader:
    """Hydra's config loader, composing once per choice of groups. That costs as much as a fit."""

    def __init__(self, loader: ConfigLoader) -> None:
        self._loader = loader

    def load_sweep_config(self, master: DictConfig, overrides: list[str]) -> DictConfig:
        choices = [override for override in overrides if override.partition("=")[0] in GROUPS]
        key = (master.hydra.sweep.dir, *choices)
        if key not in _composed:
            _composed[key] = self._loader.load_sweep_config(master, choices)
        config = deepcopy(_composed[key])
        for name, (value,) in parse_axes(o for o in overrides if o not in choices).items():
            OmegaConf.update(config, name, literal(value), merge=False)
        config.hydra.overrides.task = list(overrides)
        return config

    def __getattr__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "_loader"), name)
