"""Tab completion. Hydra's own scripts would call `reseed` without its `run`."""

import os
import re
from contextlib import suppress
from pathlib import Path

from hydra.errors import HydraException
from omegaconf.errors import OmegaConfBaseException

from reseed.errors import ReseedError
from reseed.sweep.arguments import CONF, GROUPS, PRIMARY, key_of
from reseed.sweep.hydra_internals import completions, own_hydra

BASH = """\
_reseed() {{
    local IFS=$'\\n'
    COMPREPLY=($(COMP_LINE="${{COMP_LINE:0:$COMP_POINT}}" reseed run -sc query={shell}))
}}
complete -o nospace -o default -F _reseed reseed"""
FISH = "complete -c reseed -a '(COMP_LINE=(commandline -cp) reseed run -sc query=fish)'"
SCRIPTS = {
    "install=bash": BASH.format(shell="bash"),
    "install=zsh": "autoload -Uz bashcompinit && bashcompinit\n" + BASH.format(shell="zsh"),
    "install=fish": FISH,
    "uninstall=bash": "complete -r reseed",
    "uninstall=zsh": "compdef -d reseed",
    "uninstall=fish": "complete -e -c reseed",
}
CONFIG_DIR = re.compile(r" (?:--config-dir|-cd)[= ](\S+) ")


def answer(arguments: list[str]) -> str:
    """What `--shell-completion` prints: a script for the shell, or the words that it asks for."""
    request = " ".join(arguments)
    if request in SCRIPTS:
        return SCRIPTS[request]
    if not request.startswith("query="):
        raise ReseedError(f"--shell-completion takes one of: {', '.join(SCRIPTS)}.")
    words = _candidates(os.environ.get("COMP_LINE", ""))
    if request == "query=bash":  # to which a word begins after its `=`
        words = [word.partition("=")[2] or word for word in words]
    return "\n".join(words)


def _candidates(line: str) -> list[str]:
    *earlier, word = re.split(r"\s+", line.lstrip())
    if earlier[1:2] != ["run"] or word.startswith("-"):
        return []
    choices = [given for given in earlier if key_of(given) in GROUPS and "," not in given]
    folder = CONFIG_DIR.search(line)
    with (
        own_hydra(CONF, Path(folder[1]).expanduser().absolute() if folder else None) as hydra,
        suppress(HydraException, OmegaConfBaseException),  # a line half typed
    ):
        return completions(hydra.config_loader, PRIMARY, " ".join([*choices, word]))
    return []
