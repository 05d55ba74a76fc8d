"""`reseed run`: hands the command line to Hydra."""

import logging
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import yaml
from hydra.core.config_store import ConfigStore
from hydra.errors import HydraException, MissingConfigException
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from reseed.console import say
from reseed.errors import ReseedError, did_you_mean
from reseed.sweep import completion
from reseed.sweep.arguments import CONF, PRIMARY
from reseed.sweep.command import OTHER_SWEEPER, Command
from reseed.sweep.hydra_internals import Hydra, option_parser, own_hydra

if TYPE_CHECKING:
    from reseed.result import StudyResult

OWN_FILE = {
    "data": " For a file, write data.path=FILE.",
    "method": " For a method of your own, write method=FILE.yaml.",
}


def run(arguments: list[str]) -> list["StudyResult"]:
    """The studies that the last sweep showed.

    Any program may call this: its own Hydra, logging and working folder stay as they are.
    """
    parser = option_parser()
    options = _options(parser, arguments)
    if options.shell_completion:
        print(completion.answer(options.overrides))
        return []
    given = options.config_dir or options.config_path  # either adds to reseed's own files
    if (folder := given and Path(given).absolute()) and not folder.is_dir():
        raise ReseedError(f"There is no folder {given}. Check --config-dir.")
    with own_hydra(CONF.absolute(), folder) as hydra, _explaining_errors():
        OmegaConf.register_new_resolver("square_side", square_side, replace=True)
        command = Command(hydra.config_loader, _primary(folder, options), options.overrides)
        if options.help or options.hydra_help or options.cfg or options.info:
            _show(hydra, command, parser, options)
            return []
        return _sweep(hydra, command)


def square_side(capacity: int) -> int:
    """The side of the square lattice whose number of nodes is nearest to `capacity`."""
    if not isinstance(capacity, int) or capacity < 1:
        raise ReseedError(f"capacity={capacity!r} is not allowed. Use a whole number above 0.")
    return round(capacity**0.5)


def _primary(folder: Path | None, options: Namespace) -> str:
    """Hydra would find reseed's config.yaml before the user's, so theirs gets another name."""
    name = (options.config_name or PRIMARY).removesuffix(".yaml")
    if not (name == PRIMARY and folder and (file := folder / f"{PRIMARY}.yaml").exists()):
        return name
    if not (options.config_name or options.config_path):
        say(f"{file} is not used. To use it, add --config-name {PRIMARY}.", style="yellow")
        return name
    content = OmegaConf.to_container(OmegaConf.load(file))
    own = {"defaults": [PRIMARY, "_self_"]} | (content if isinstance(content, dict) else {})
    ConfigStore.instance().store(alias := f"your_{PRIMARY}", own)
    return alias


def _options(parser: ArgumentParser, arguments: list[str]) -> Namespace:
    options, unknown = parser.parse_known_intermixed_args(arguments)
    for option in [*unknown, *["--experimental-rerun"] * bool(options.experimental_rerun)]:
        key = option.lstrip("-").partition("=")[0]
        raise ReseedError(f"There is no option {option}. Write settings as {key}=VALUE.")
    for argument in options.overrides:
        if argument.endswith(","):
            raise ReseedError(f"{argument} ends in a comma. Leave out the space after it.")
        if "=" not in argument and not argument.startswith("~"):
            raise ReseedError(f"Cannot read {argument}. Write key=value, as in data.path=FILE.")
    return options


def _show(hydra: Hydra, command: Command, parser: ArgumentParser, options: Namespace) -> None:
    name, options.overrides = command.config_name, command.overrides()
    if options.help:
        hydra.app_help(name, parser, options)
    elif options.hydra_help:
        hydra.hydra_help(name, parser, options)
    elif options.cfg:
        hydra.show_cfg(name, options.overrides, options.cfg, options.package, options.resolve)
    else:
        hydra.show_info(options.info, name, options.overrides)


def _sweep(hydra: Hydra, command: Command) -> list["StudyResult"]:
    """A single run is a sweep of one, so -m makes no difference."""
    shown = [hydra.multirun(command.config_name, _job, each) for each in [*command.sweeps()]]
    if not all(shown):
        raise SystemExit(1)
    return list(shown[-1])


def _job(config: DictConfig) -> Exception | None:
    from reseed.sweep.packs import Pack  # slow to import; --help needs none of it
    from reseed.sweep.train import train_and_evaluate

    logging.raiseExceptions = False  # a log on a full disk would print a traceback for each line
    return Pack(Path(config.pack)).run(train_and_evaluate)


@contextmanager
def _explaining_errors() -> Iterator[None]:
    try:
        yield
    except MissingConfigException as error:
        raise ReseedError(_not_found(error)) from None
    except yaml.YAMLError as error:
        raise ReseedError(f"A config file is not YAML: {' '.join(str(error).split())}") from None
    except (HydraException, OmegaConfBaseException) as error:
        first, *others = (str(error) or str(error.__cause__)).splitlines()
        remedy = [line for line in others if line.startswith("To append")]
        raise ReseedError(" ".join([first.rpartition("interpolation: ")[2], *remedy])) from None


def _not_found(error: MissingConfigException) -> str:
    group, _, choice = str(error.missing_cfg_file).rpartition("/")
    if group == "hydra/sweeper":
        return OTHER_SWEEPER
    if "submitit" in choice:
        return (
            "Slurm needs Hydra's submitit launcher. In reseed's folder, run "
            "`pip install '.[cluster]'`."
        )
    if not error.options:
        return str(error).splitlines()[0]
    return (
        f"There is no {group} named {choice!r}.{did_you_mean(choice, error.options)} "
        f"The choices are: {', '.join(error.options)}.{OWN_FILE.get(group, '')}"
    )
