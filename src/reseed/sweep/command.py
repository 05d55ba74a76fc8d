"""From the settings that were typed to the overrides of each sweep that Hydra is to run."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from hydra.core.config_loader import ConfigLoader
from hydra.core.override_parser.types import Glob
from hydra.types import RunMode
from omegaconf import OmegaConf

from reseed.errors import ReseedError
from reseed.sweep.arguments import GROUPS, for_hydra, key_of, leaves, parse, parse_axes

SWEEPER = "hydra_plugins.reseed_sweeper.ReseedSweeper"
OTHER_SWEEPER = (
    "reseed runs only with its own sweeper, which checks, resumes and compares the runs. Leave "
    "out hydra/sweeper, and give the values to try as key=a,b,c or in hydra.sweeper.params."
)
NO_DEFAULTS = "{} does not build on reseed's config. Begin it with `defaults: [config, _self_]`."


@dataclass(frozen=True)
class Command:
    loader: ConfigLoader
    config_name: str
    arguments: list[str]

    def overrides(self) -> list[str]:
        return [self._override(argument) for argument in self.arguments]

    def sweeps(self) -> Iterator[list[str]]:
        """One for each choice of `+experiment=a,b`, since each file may set anything at all."""
        overrides = self.overrides()
        for index, override in enumerate(overrides):
            if len(choices := _each_choice(override)) > 1:
                for choice in choices:
                    arguments = [*self.arguments[:index], choice, *self.arguments[index + 1 :]]
                    yield from replace(self, arguments=arguments).sweeps()
                return
        if params := self._untyped_params(overrides):
            yield from replace(self, arguments=[*params, *self.arguments]).sweeps()
        else:
            yield overrides

    def _override(self, argument: str) -> str:
        group = key_of(argument).partition("@")[0]
        if group.startswith(("hydra.", "hydra/")):
            return argument
        options = self._options(group)
        override = argument if options and group not in GROUPS else for_hydra(argument)
        if isinstance(pattern := parse(override).value(), Glob):
            if not (matches := pattern.filter(options)):
                raise ReseedError(f"{argument} matches no config file. Check the pattern.")
            return f"{override.partition('=')[0]}={','.join(matches)}"
        (values,) = parse_axes([override]).values()  # words a mistake before Hydra meets it
        if options and not all(isinstance(value, str | list) for value in values):
            raise ReseedError(f"{argument} names no file. The choices are: {', '.join(options)}.")
        return override

    def _options(self, group: str) -> list[str]:
        search_path = [given for given in self.arguments if key_of(given) == "hydra.searchpath"]
        return self.loader.get_group_options(
            group, config_name=self.config_name, overrides=search_path
        )

    def _untyped_params(self, overrides: list[str]) -> list[str]:
        """`hydra.sweeper.params` count as typed, unless the same key really was."""
        config = self.loader.load_configuration(self.config_name, overrides, RunMode.MULTIRUN)
        if "method" not in config.hydra.runtime.choices:
            raise ReseedError(NO_DEFAULTS.format(self.config_name))
        if config.hydra.sweeper._target_ != SWEEPER:
            raise ReseedError(OTHER_SWEEPER)
        sweeper = OmegaConf.to_container(config.hydra.sweeper, resolve=True)
        assert isinstance(sweeper, dict)
        params, typed = leaves(sweeper["params"] or {}), set(map(key_of, self.arguments))
        return [f"{key}={value}" for key, value in params.items() if key_of(key) not in typed]


def is_users_group(override: str) -> bool:
    """Such as `+experiment=x`. `for_hydra` has put `++` before every key that is no group."""
    return not override.startswith(("++", "~")) and not (
        key_of(override) in GROUPS or key_of(override).startswith(("hydra.", "hydra/"))
    )


def _each_choice(override: str) -> list[str]:
    if not is_users_group(override):
        return [override]
    (choices,) = parse_axes([override]).values()
    return [f"{override.partition('=')[0]}={choice}" for choice in choices]
