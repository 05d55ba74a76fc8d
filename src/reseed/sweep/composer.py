"""Composing each job's config without reading and merging the same YAML files for every job."""

from copy import deepcopy
from typing import Any

from hydra.core.config_loader import ConfigLoader
from omegaconf import DictConfig, OmegaConf, open_dict

from reseed.sweep.arguments import BASE, GROUPS, literal, parse_axes
from reseed.sweep.job import to_dict

_composed: dict[tuple[str, ...], DictConfig] = {}  # per process, so that workers have it too


class CachingLoader:
    """Hydra's config loader, composing once per choice of groups. That costs as much as a fit."""

    def __init__(self, loader: ConfigLoader) -> None:
        self._loader = loader

    def load_sweep_config(self, master: DictConfig, overrides: list[str]) -> DictConfig:
        choices = [o for o in overrides if o.partition("=")[0] in (*GROUPS, BASE)]
        key = (master.hydra.sweep.dir, *choices)
        if key not in _composed:
            _composed[key] = self._compose(master, choices)
        config = deepcopy(_composed[key])
        for name, (value,) in parse_axes(o for o in overrides if o not in choices).items():
            OmegaConf.update(config, name, literal(value), merge=False)
        config.hydra.overrides.task = list(overrides)
        return config

    def _compose(self, master: DictConfig, choices: list[str]) -> DictConfig:
        """With `base=NAME`, that method's estimator and keys become part of this one's."""
        groups = [choice for choice in choices if not choice.startswith(f"{BASE}=")]
        config = self._loader.load_sweep_config(master, groups)
        (name,) = parse_axes(set(choices) - set(groups)).get(BASE, [None])
        if name is None:
            return config
        base = self._loader.load_sweep_config(master, [*groups, f"method={name}"])
        own = {k: v for k, v in to_dict(base, resolve=False).items() if k not in ("hydra", "data")}
        estimator = own.pop("estimator")
        estimator.pop("random_state", None)  # the method that builds on it chooses its seeds
        with open_dict(config):
            config.merge_with({"k": None} | own | {BASE: name})  # k is shared, if the base has one
            config.estimator[BASE] = estimator
        return config

    def __getattr__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "_loader"), name)
