"""The user's own Hydra files, such as `--config-name mine` or `+experiment=x`.

Their settings count as typed: they overrule a study, can be swept, and are checked.
"""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hydra.core.config_loader import ConfigLoader
from omegaconf import DictConfig, OmegaConf

from reseed.sweep.arguments import BASE, CONF, GROUPS, Axes, Interpolation, leaves, plain, top
from reseed.sweep.hydra_internals import composed_files
from reseed.sweep.studies import axes_of

REFERENCE = re.compile(r"(?<!\\)\$\{\.*(\w+)[\w.]*\}")  # to another key, by its top-level name
LEFT_TO_HYDRA = ("defaults", "hydra", "estimator")
LIBRARIES = ("hydra", "submitit_launcher")


@dataclass(frozen=True)
class ConfigFiles:
    axes: Axes
    optional: set[str]  # keys of reseed's methods: one file may serve sweeps of several
    variables: set[str]  # the user's own keys, such as `root` in `${root}/cohort.csv`
    sets_array_parallelism: bool

    @classmethod
    def read(cls, loader: ConfigLoader, config: DictConfig) -> "ConfigFiles":
        everything: dict[str, Any] = {}
        later: dict[str, Any] = {}  # than the method's file, which ends reseed's defaults
        for file in composed_files(loader, config):
            if file.provider not in LIBRARIES:
                own = leaves({file.package: file.content} if file.package else file.content)
                everything |= own
                later = {} if file.path.startswith("method/") else later | own
        given = {
            key: value
            for key, value in later.items()
            if top(key) not in LEFT_TO_HYDRA and not key.startswith("study.")
        }
        known = _reseeds_keys() if given else set()
        referred_to = {name for value in later.values() for name in REFERENCE.findall(str(value))}
        variables = referred_to & set(map(top, given)) - known
        axes = axes_of({key: value for key, value in given.items() if top(key) not in variables})
        return cls(
            {key: list(map(_marked, values)) for key, values in axes.items()},
            axes.keys() & known,
            variables,
            "hydra.launcher.array_parallelism" in everything,
        )


def _reseeds_keys() -> set[str]:
    files = [CONF / "config.yaml", *CONF.glob("method/*.yaml")]
    return {*GROUPS, BASE, *(str(key) for file in files for key in OmegaConf.load(file))}


def _marked(value: Any) -> Any:
    refers = isinstance(value, str) and REFERENCE.search(value) and not Path(value).exists()
    return Interpolation(value) if refers else plain(value)
