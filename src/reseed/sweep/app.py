"""`reseed run`: hands the command line to Hydra."""

import logging
import os
import sys
from itertools import pairwise
from pathlib import Path

import hydra
from hydra.errors import HydraException, MissingConfigException
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from reseed.errors import ReseedError, did_you_mean
from reseed.sweep.arguments import CONF, for_hydra, parse_axes

MULTIRUN = {"-m", "--multirun"}
SHOWING = ("-h", "--help", "--hydra-help", "-i", "--info", "--cfg", "-c")
OWN_FILE = {
    "data": " For a file, write data.path=FILE.",
    "method": " For a method of your own, write method=FILE.yaml.",
}
HYDRAS_OPTIONS = (
    "--multirun",
    "--help",
    "--hydra-help",
    "--cfg",
    "--resolve",
    "--package",
    "--info",
    "--config-",
)


def square_side(capacity: int) -> int:
    """The side of the square lattice whose number of nodes is nearest to `capacity`."""
    if not isinstance(capacity, int) or capacity < 1:
        raise ReseedError(f"capacity={capacity!r} is not allowed. Use a whole number above 0.")
    return round(capacity**0.5)


OmegaConf.register_new_resolver("square_side", square_side, replace=True)


@hydra.main(config_path=str(CONF), config_name="config", version_base="1.3")
def _application(config: DictConfig) -> str | None:
    from reseed.sweep.packs import Pack  # slow to import; --help needs none of it
    from reseed.sweep.train import train_and_evaluate

    logging.raiseExceptions = False  # a log on a full disk would print a traceback for each line
    return Pack(Path(config.pack)).run(train_and_evaluate)


def run(arguments: list[str]) -> None:
    arguments = [for_hydra(argument) for argument in arguments]
    _check_form(arguments)
    # Hydra takes no overrides after an option that follows other overrides.
    arguments = [argument for argument in arguments if argument not in MULTIRUN]
    # Without -m, Hydra blames a sweep's syntax for any key that it cannot compose.
    only_shows = any(argument.partition("=")[0] in SHOWING for argument in arguments)
    sys.argv = ["reseed run", *([] if only_shows else ["-m"]), *arguments]
    os.environ["HYDRA_FULL_ERROR"] = "1"  # or Hydra prints each error itself, with a traceback
    try:
        _application()
    except MissingConfigException as error:
        if "submitit" in str(error.missing_cfg_file):
            raise ReseedError(
                "Slurm needs Hydra's submitit launcher. In reseed's folder, run "
                "`pip install '.[cluster]'`."
            ) from None
        if not error.options:
            raise ReseedError(str(error).splitlines()[0]) from None
        group, _, choice = str(error.missing_cfg_file).rpartition("/")
        options = error.options
        hint = OWN_FILE.get(group, "")
        raise ReseedError(
            f"There is no {group} named {choice!r}.{did_you_mean(choice, options)} "
            f"The choices are: {', '.join(options)}.{hint}"
        ) from None
    except (HydraException, OmegaConfBaseException) as error:
        message = str(error) or str(error.__cause__)
        raise ReseedError(message.splitlines()[0].rpartition("interpolation: ")[2]) from None


def _check_form(arguments: list[str]) -> None:
    for previous, argument in pairwise(["", *arguments]):
        if argument.startswith("--") and not argument.startswith(HYDRAS_OPTIONS):
            key = argument.lstrip("-").partition("=")[0]
            raise ReseedError(f"There is no option {argument}. Write settings as {key}=VALUE.")
        if argument.endswith(","):
            raise ReseedError(f"{argument} ends in a comma. Leave out the space after it.")
        is_option_value = previous.startswith("-") and previous not in MULTIRUN
        if not argument.startswith("-") and not is_option_value:
            if "=" not in argument and not argument.startswith("~"):
                raise ReseedError(f"Cannot read {argument}. Write key=value, as in data.path=FILE.")
            if argument.startswith("++"):
                parse_axes([argument])  # for our wording of a mistake, before Hydra meets it
