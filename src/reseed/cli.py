"""The `reseed` command. Each action imports what it needs, so that help comes at once."""

import sys
from collections.abc import Collection
from importlib.metadata import version

from reseed.errors import ReseedError, did_you_mean
from reseed.sweep.names import split_names

USAGE = """\
reseed: which clustering can you trust, and which rare groups does it lose?

  reseed run -m KEY=VALUES ...   fit every combination and log the runs to MLflow
  reseed report [name=NAME]      build the tables and the report from MLflow
  reseed ui [port=5000]          browse the runs in the MLflow UI

Examples:
  reseed run -m method=som,kmeans capacity=25,100,400 'seed=range(25)'
  reseed run -m study=quick data.path=expression.tsv data.label=subtype name=cohort
  reseed report name=cohort

`reseed COMMAND --help` lists a command's keys."""

REPORT_USAGE = """\
reseed report: build reports/NAME/ from the runs in MLflow.

  name=NAME      the experiment; 'name=[a,b]' compares several. Default: the only one.
  sweep=NAME     only this sweep's runs; 'sweep=[a,b]' compares several.
  'rare=[A,B]'   the classes to follow. Default: the three smallest."""

UI_USAGE = """\
reseed ui: serve the MLflow UI on this folder's store, to this computer only.

  port=NUMBER    Default: the first free one from 5000."""

HELP = {"-h", "--help"}


def run(arguments: list[str]) -> None:
    from reseed.sweep.app import run

    run(arguments)


def report(arguments: list[str]) -> None:
    options = _options(arguments, ("name", "sweep", "rare"), REPORT_USAGE)
    from reseed.report import build
    from reseed.tracking import Store

    store = Store()
    names = store.names()
    wanted = options.get("name", names)
    if "name" not in options and len(names) != 1:
        raise ReseedError(f"Choose an experiment with name=NAME. There are: {', '.join(names)}.")
    if len(wanted) > 1 and ",".join(wanted) in names:
        wanted = [",".join(wanted)]
    print(f"\nReport: {build(store, wanted, options.get('sweep'), options.get('rare'), show=True)}")


def ui(arguments: list[str]) -> None:
    port = _options(arguments, ("port",), UI_USAGE).get("port", [None])[0]
    if port is not None and not port.isdecimal():
        raise ReseedError(f"port={port} is not a port. Use a number, such as port=5001.")
    from reseed.tracking import Store, ui
    from reseed.tracking.connection import tracking_uri, without_credentials

    if (uri := tracking_uri()).startswith("http"):
        print(f"The tracking server has its own UI: {without_credentials(uri, uri)}")
        return
    store, number = Store(), ui.free_port(None if port is None else int(port))
    experiments = [store.experiment(name) for name in store.names()]
    print(f"The MLflow UI will answer at http://{ui.LOOPBACK}:{number} in a few seconds.")
    for experiment in experiments:
        experiment.close_abandoned_runs()
        print(f"  {experiment.name}: {ui.runs_page(number, experiment)}")
    print("Ctrl-C stops it.", flush=True)
    ui.serve(store, number)


def _options(arguments: list[str], keys: Collection[str], usage: str) -> dict[str, list[str]]:
    """`key=a` or `key=[a,'b, c']`. Values stay text: a class may be called 007 or null."""
    if HELP & set(arguments):
        print(usage)
        raise SystemExit(0)
    options = {}
    for argument in arguments:
        key, _, value = argument.partition("=")
        if key not in keys or not (values := split_names(value)):
            raise ReseedError(f"Cannot read {argument!r}.{did_you_mean(key, keys)}\n\n{usage}")
        options[key] = values
    return options


def main(arguments: list[str] | None = None) -> None:
    command, *rest = (sys.argv[1:] if arguments is None else arguments) or ["--help"]
    commands = {"run": run, "report": report, "ui": ui}
    try:
        if command in HELP:
            print(USAGE)
        elif command == "--version":
            print(version("reseed"))
        elif command in commands:
            commands[command](rest)
        else:
            raise ReseedError(
                f"No command {command!r}.{did_you_mean(command, commands)}\n\n{USAGE}"
            )
    except ReseedError as error:
        print(f"Error: {error}", file=sys.stderr)
        raise SystemExit(2) from None
    except KeyboardInterrupt:
        print("\nStopped. Finished runs are kept: the same command does the rest.", file=sys.stderr)
        raise SystemExit(130) from None
