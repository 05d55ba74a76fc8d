"""All that reseed needs of the private parts of Hydra, OmegaConf and logging.

`@hydra.main` takes over its process, and the public `compose` cannot launch jobs.
"""

import logging
import threading
from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, NamedTuple, cast

from hydra import version
from hydra._internal.config_loader_impl import ConfigLoaderImpl
from hydra._internal.hydra import Hydra
from hydra._internal.sources_registry import SourcesRegistry
from hydra._internal.utils import create_config_search_path, get_args_parser
from hydra.core.config_loader import ConfigLoader
from hydra.core.config_search_path import SearchPathQuery
from hydra.core.config_store import ConfigStore
from hydra.core.plugins import Plugins
from hydra.core.singleton import Singleton
from hydra.plugins.completion_plugin import DefaultCompletionPlugin
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf
from omegaconf.basecontainer import BaseContainer

__all__ = ["Hydra", "completions", "composed_files", "option_parser", "own_hydra"]

HYDRAS_SCHEMAS = ("hydra", "_dummy_empty_config_.yaml")

_one_at_a_time = threading.RLock()  # Hydra's state belongs to the whole process


class ComposedFile(NamedTuple):
    path: str  # such as method/som
    provider: str
    package: str  # the key under which its content goes; empty for the top
    content: Any


def option_parser() -> ArgumentParser:
    parser = get_args_parser()
    parser.prog = "reseed run"
    completion = parser._option_string_actions["--shell-completion"]
    completion.help = 'Tab completion, for bash, zsh or fish: eval "$(reseed run -sc install=bash)"'
    return parser


@contextmanager
def own_hydra(main_folder: Path, extra_folder: Path | None) -> Iterator[Hydra]:
    """A Hydra that neither sees nor changes that of the calling program, nor its logging."""
    with _one_at_a_time, ExitStack() as undo:
        _set_hydra_aside(undo)
        _set_logging_aside(undo)
        version.setbase("1.3")
        search_path = create_config_search_path(str(main_folder))
        if extra_folder:
            search_path.prepend("command-line", f"file://{extra_folder}", SearchPathQuery("schema"))
        yield Hydra.create_main_hydra2("reseed", search_path)


def composed_files(loader: ConfigLoader, config: DictConfig) -> Iterator[ComposedFile]:
    """The files from which a sweep's config was made, each overruling those before it."""
    name, given = config.hydra.job.config_name, config.hydra.overrides
    overrides = cast(list[str], OmegaConf.to_container(given.hydra + given.task))
    _, files = cast(ConfigLoaderImpl, loader)._parse_overrides_and_create_caching_repo(
        name, overrides
    )
    for entry in loader.compute_defaults_list(name, overrides, RunMode.MULTIRUN).defaults:
        file = files.load_config(entry.config_path)
        assert file is not None
        content = OmegaConf.to_container(file.config)
        yield ComposedFile(entry.config_path, file.provider, entry.package, content)


def completions(loader: ConfigLoader, config_name: str, line: str) -> list[str]:
    return DefaultCompletionPlugin(loader)._query(config_name, line)


def _set_hydra_aside(undo: ExitStack) -> None:
    """Plugins are shared, since a second search for them would define their classes anew."""
    shared = {Plugins: Plugins.instance(), SourcesRegistry: SourcesRegistry.instance()}
    schemas = ConfigStore.instance().repo
    _replace(undo, Singleton, "_instances", shared)
    _replace(undo, BaseContainer, "_resolvers", dict(BaseContainer._resolvers))
    ConfigStore.instance().repo = {name: schemas[name] for name in HYDRAS_SCHEMAS}


def _set_logging_aside(undo: ExitStack) -> None:
    """Hydra configures logging anew for each job, which closes every handler that is listed."""
    for logger in [logging.root, *logging.root.manager.loggerDict.values()]:
        if isinstance(logger, logging.Logger):
            undo.callback(logger.setLevel, logger.level)
            for name in ("disabled", "propagate"):
                _replace(undo, logger, name, getattr(logger, name))
            _replace(undo, logger, "handlers", logger.handlers[:])
    _replace(undo, logging, "_handlers", {})
    ours: list[Any] = []
    _replace(undo, logging, "_handlerList", ours)
    undo.callback(logging.shutdown, ours)
    _replace(undo, logging, "raiseExceptions", logging.raiseExceptions)


def _replace(undo: ExitStack, owner: object, name: str, value: object) -> None:
    undo.callback(setattr, owner, name, getattr(owner, name))
    setattr(owner, name, value)
