"""`reseed report`: analyse the runs, write the report, and log it."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from reseed import collecting
from reseed.console import say
from reseed.errors import ReseedError
from reseed.failures import guard
from reseed.report.folder import PAGE, folder_for, publish
from reseed.report.terminal import show_answer, show_comparison, show_study
from reseed.report.writing import write_report
from reseed.result import StudyResult, choosing
from reseed.result.comparison import Comparison
from reseed.tracking import Store


def report(
    store: Store,
    names: Sequence[str],
    *,
    sweeps: Sequence[str] = (),
    rare: Sequence[str] | None = None,
    configs: Sequence[str] = (),
    data: str | None = None,
    data_path: str | None = None,
    overwrite: bool = False,
) -> list[StudyResult]:
    """`rare`, if it is given, holds for these experiments from now on."""
    studies = collecting.results(
        store, names, sweeps=sweeps, data=data, data_path=data_path, rare=rare, configs=configs
    )
    for wanted in configs:
        if not any(
            choosing.matching(own.configurations, wanted, own.recommended) for own in studies
        ):
            raise choosing.not_found(studies[0].configurations, wanted)
    for study in studies:
        with guard("The summary"):
            show_study(study)
            show_answer(study)
        if study.unknown_classes:
            say(choosing.unknown_classes(study), style="yellow")
        if reason := study.why_unmarked:
            say(f"Markers are missing. {reason}", style="yellow")
    comparisons = list(
        _comparisons(store, names, sweeps, data=data, data_path=data_path, rare=rare)
    )
    for comparison in comparisons:
        show_comparison(comparison)

    selection = [*sweeps, *filter(None, [data])]
    title = ", ".join(names) + (f" ({', '.join(selection)})" if selection else "")
    folder = folder_for(names, selection)
    # Drafted elsewhere, so that a failure keeps the last report and no user's file is logged.
    with TemporaryDirectory() as scratch:
        write_report(title, studies, draft := Path(scratch), comparisons)
        publish(draft, folder, overwrite)
        try:
            for experiment in map(store.experiment, names):
                if rare is not None:
                    experiment.catalogue.save_options(rare=rare)
                experiment.log_report(draft, f"Report: {title}")
        except ReseedError as error:
            forgotten = " So `export` will not follow this rare=." * (rare is not None)
            say(f"\nThe report is written, but not logged. {error}{forgotten}", style="yellow")
    say(f"\nReport: {folder / PAGE}")
    return [replace(study, report=(folder / PAGE).absolute()) for study in studies]


def _comparisons(
    store: Store, names: Sequence[str], sweeps: Sequence[str], **options: Any
) -> Iterator[Comparison]:
    """The first experiment or sweep against each other one that has an answer for its samples."""
    sides = {name: ([name], sweeps) for name in names}
    sides = sides if len(sides) > 1 else {sweep: ([*names], [sweep]) for sweep in sweeps}
    studies = {}
    for side, (experiments, own) in sides.items() if len(sides) > 1 else ():
        with suppress(ReseedError):  # the report says what it lacks
            (studies[side],) = collecting.results(
                store, experiments, sweeps=own, only_one=True, markers=False, **options
            )
    for (first, a), (other, b) in product([*studies.items()][:1], [*studies.items()][1:]):
        with suppress(ReseedError):  # other samples are only set side by side
            yield Comparison.of((first, other), a, b)
