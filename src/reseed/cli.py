"""The `reseed` command. Each action imports what it needs, so that help comes at once."""

import atexit
import gc
import io
import sys
import warnings
from collections.abc import Collection
from functools import partial
from importlib.metadata import version
from pathlib import Path
from shlex import join, quote
from typing import Any

from reseed import usage
from reseed.console import complain, say
from reseed.errors import DataKeys, Halt, ReseedError, Unclear, as_keys, did_you_mean
from reseed.memory import collect_garbage_rarely
from reseed.sweep.names import split_names

HELP = {"-h", "--help"}
SWITCH = {"true": True, "false": False}


def run(arguments: list[str]) -> None:
    from reseed.sweep.app import run

    run(arguments)


def report(arguments: list[str]) -> None:
    options = _options(arguments, usage.REPORT)
    from reseed import collecting, reporting
    from reseed.tracking import Store

    store, name = Store(), options.get("name")
    names = [name] if name in store.names() else split_names(name or "")
    reporting.report(
        store,
        names or [collecting.only_experiment(store)],
        sweeps=split_names(options.get("sweep", "")),
        rare=split_names(options["rare"]) if "rare" in options else None,
        configs=split_names(options.get("config", "")),
        data=options.get("data"),
        data_path=options.get("data.path"),
        overwrite=bool(_switch(options, "overwrite")),
    )


def export(arguments: list[str]) -> None:
    options = _options(arguments, usage.EXPORT)
    from reseed.models.exporting import export

    given: dict[str, Any] = {key.replace(".", "_"): value for key, value in options.items()}
    if options.get("model") in SWITCH:
        given["model"] = SWITCH[options["model"]]
    given |= {key: bool(_switch(options, key)) for key in ("overwrite", "keep_samples")}
    result = export(**given)
    clusters = result.clusters["cluster"].dropna()
    count = clusters[clusters.astype(str) != "-1"].nunique()
    counted = f"{len(clusters):,} samples in {count:,} cluster{'s' * (count != 1)}"
    say(f"{result.configuration}: {counted}.", style="bold")
    say("\n".join([*result.notes, f"\nClusters: {result.path}"]))
    if result.model:
        say(f"Model:    {result.model}")
        say(f"To place new samples: reseed predict {quote(f'model={result.model}')} data.path=FILE")


def predict(arguments: list[str]) -> None:
    options = _options(arguments, usage.PREDICT, required=("model", "data.path"))
    from reseed.data.readers import DataFile
    from reseed.models.predicting import predict
    from reseed.models.sample_tables import require_known_ending, write_samples

    source = Path(options["data.path"]).expanduser()
    out = Path(options.get("out", f"{DataFile(source).name}-clusters.csv")).expanduser()
    require_known_ending(out)
    if out.suffix.lower() == ".csv" and out.resolve() == source.resolve():
        raise ReseedError(f"out={out} would replace the samples themselves. Name another file.")
    reading: dict[str, Any] = {k: options.get(f"data.{k}") for k in ("layer", "sheet")}
    reading |= {k: _switch(options, f"data.{k}") for k in ("transpose", "header", "compensate")}
    reading |= {k: split_names(options.get(f"data.{k}", "")) or None for k in ("columns", "drop")}
    reading = {key: value for key, value in reading.items() if value is not None}
    reading |= {"fill": bool(_switch(options, "fill")), "device": options.get("device", "auto")}
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # the notes say the same
        placed = predict(options["model"], source, **reading)
    prefix, overwrite = options.get("prefix", "reseed_predicted"), _switch(options, "overwrite")
    placed.attrs["notes"] += write_samples(placed, out, prefix, bool(overwrite))
    count = (placed["cluster"].astype(str) != "-1").sum()
    say(f"{placed.attrs['configuration']}: samples with a cluster: {count:,} of {len(placed):,}.")
    say("".join(f"  {note}\n" for note in placed.attrs["notes"]) + f"\nClusters: {out}")


def import_(arguments: list[str]) -> None:
    options = _options(arguments, usage.IMPORT, required=("file",))
    from reseed.models.importing import import_clusters

    given: dict[str, Any] = options | {"replicates": bool(_switch(options, "replicates"))}
    given["columns"] = split_names(options.get("columns", ""))
    say("\n".join(import_clusters(**given)))
    say(
        " ".join(
            ["\nFull report: reseed report", *(quote(a) for a in arguments if a[:5] == "name=")]
        )
    )


def ui(arguments: list[str]) -> None:
    port = _options(arguments, usage.UI).get("port")
    if port is not None and not port.isdecimal():
        raise ReseedError(f"port={port} is not a port. Use a number, such as port=5001.")
    from reseed.tracking import Store, ui
    from reseed.tracking.connection import tracking_uri, without_credentials

    if (uri := tracking_uri()).startswith("http"):
        say(f"The tracking server has its own UI: {without_credentials(uri, uri)}")
        return
    store, number = Store(), ui.free_port(None if port is None else int(port))
    experiments = [store.experiment(name) for name in store.names()]
    say(f"The MLflow UI will answer at http://{ui.LOOPBACK}:{number} in a few seconds.")
    for experiment in experiments:
        experiment.close_abandoned_runs()
        say(f"  {experiment.name}: {ui.runs_page(number, experiment)}")
    say("Ctrl-C stops it.")
    ui.serve(store, number)


def _options(
    arguments: list[str], command: usage.Command, required: Collection[str] = ()
) -> dict[str, str]:
    """Values stay text: a class may be 007."""
    manual = command.help
    if HELP & set(arguments):
        say(manual)
        raise SystemExit(0)
    keys, options = command.keys, {}
    for argument in arguments:
        key, _, value = argument.partition("=")
        if key not in keys or not (split_names(value) or argument == "rare=[]"):
            raise ReseedError(f"Cannot read {argument!r}.{did_you_mean(key, keys)}\n\n{manual}")
        options[key] = value
    for key in required:
        if key not in options:
            raise ReseedError(f"{key}= is missing.\n\n{manual}")
    return options


def _switch(options: dict[str, str], key: str) -> bool | None:
    if key in options and options[key].lower() not in SWITCH:
        raise ReseedError(f"{key}={options[key]} must be true or false.")
    return SWITCH.get(options.get(key, "").lower())


def _command_with(arguments: list[str], settings: DataKeys) -> str:
    """The command as it was typed, with these settings in place of its own."""
    replaced = tuple(f"data.{key}=" for key in settings)
    kept = (own for own in arguments if not own.lstrip("+").startswith(replaced))
    return join(["reseed", *kept, *as_keys(settings)])


def main(arguments: list[str] | None = None) -> None:
    command, *rest = (sys.argv[1:] if arguments is None else arguments) or ["--help"]
    if isinstance(sys.stdout, io.TextIOWrapper):  # for what Hydra and other people's methods print
        sys.stdout.reconfigure(errors="backslashreplace")
    collect_garbage_rarely()
    atexit.register(gc.freeze)  # collecting the libraries' objects would delay the exit by a second
    commands = {"run": run, "report": report, "ui": ui}
    commands |= {"export": export, "predict": predict, "import": import_}
    try:
        if command in HELP:
            say(usage.OVERVIEW)
        elif command == "--version":
            say(version("reseed"))
        elif command in commands:
            commands[command](rest)
        else:
            raise ReseedError(
                f"No command {command!r}.{did_you_mean(command, commands)}\n\n{usage.OVERVIEW}"
            )
    except BrokenPipeError:
        raise SystemExit(1) from None
    except (ReseedError, OSError) as error:
        if isinstance(error, Unclear):
            error.spell = partial(_command_with, [command, *rest])
        complain(f"Error: {Halt.of(error) if isinstance(error, OSError) else error}")
        raise SystemExit(2) from None
    except MemoryError:
        complain(
            "Error: The memory ran out. Allow this job more, or use less of the data "
            "(data.top_features, data.pca). Finished runs are kept."
        )
        raise SystemExit(2) from None
    except KeyboardInterrupt:
        complain("\nStopped. Finished runs are kept: the same command does the rest.")
        raise SystemExit(130) from None
