"""What the commands print."""

import textwrap

import pandas as pd
from rich import box
from rich.table import Table

from reseed.console import console, printable, say
from reseed.records import DataRecord
from reseed.report import artefacts, display, subtypes, verdict, versus
from reseed.report.advice import advice
from reseed.report.findings import reminders
from reseed.result import Purpose, StudyResult
from reseed.result.comparison import Comparison

WIDEST_HEADING = 20


def show_data(data: DataRecord, left_out: list[str]) -> None:
    say(data.title, style="bold")
    for line in display.describe(data):
        width = console.width if console.is_terminal else len(line) + 2
        say(
            textwrap.fill(
                line, width, initial_indent="  ", subsequent_indent="    ", break_on_hyphens=False
            )
        )
    if left_out:
        say(display.LEFT_OUT, style="yellow")
        say("\n".join(f"  {line}" for line in left_out))


def show_study(study: StudyResult) -> None:
    _show_table(f"Stability across runs: {study.title}", display.stability(study))
    if study.labelled:
        _show_table("Effective coverage of the rare classes", display.rare_coverage(study))
    for sentence in reminders(study):
        say(f"\n{sentence}", style="yellow")


def show_answer(study: StudyResult) -> None:
    say(f"\nThe answer for {study.title}", style="bold")
    for purpose, own in advice(study).items():
        reasons = own.reasons if purpose is Purpose.ANSWER else []
        _show_row(display.QUESTIONS[purpose], [own.answer, *reasons])
        if purpose is Purpose.ANSWER:
            _show_checks(study)
    if study.subtypes:
        _show_row(subtypes.QUESTION, subtypes.verdict(study.subtypes))


def show_clustering(study: StudyResult) -> None:
    """Of one sweep, whose experiment may hold other runs."""
    if own := study.answer:
        say(f"\nThe answer for {study.title}, from this sweep alone", style="bold")
        headline = artefacts.headline(study, own)
        _show_row(display.QUESTIONS[Purpose.ANSWER], [headline, *verdict.reasons(study, own)])
        _show_checks(study)


def show_comparison(comparison: Comparison) -> None:
    say(f"\n{versus.title(comparison)}", style="bold")
    for question, sentences in versus.verdicts(comparison).items():
        _show_row(question, sentences)


def _show_checks(study: StudyResult) -> None:
    found = artefacts.checks(study, study.answer.configuration) if study.answer else {}
    for question, sentences in found.items():
        _show_row(question, sentences)


def _show_row(question: str, sentences: list[str]) -> None:
    first, *others = sentences
    say(f"  {question:<20} {first}")
    for sentence in others:
        say(textwrap.indent(textwrap.fill(sentence, max(console.width - 23, 30)), " " * 23))


def _show_table(title: str, cells: pd.DataFrame) -> None:
    """A narrow terminal gets a table without its last columns, never with numbers cut short."""
    say(f"\n{title}", style="bold")
    for count in range(cells.shape[1], 0, -1):
        optional = [name for name in cells.columns[count:] if name.startswith("Label ")]
        table = _table(cells.drop(columns=optional))
        width = console.measure(table, options=console.options.update_width(10_000)).maximum
        if width <= console.width or not console.is_terminal:
            break
    table.width = width
    console.print(table, crop=False)
    if optional:
        say(f"The report also has {' and '.join(optional)}, for which this window is too narrow.")


def _table(cells: pd.DataFrame) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for index, heading in enumerate(cells.columns):
        folded = textwrap.fill(heading, WIDEST_HEADING)
        table.add_column(_printable(folded), justify="right" if index else "left", no_wrap=True)
    for row in cells.itertuples(index=False):
        table.add_row(*map(_printable, row))
    return table


def _printable(cell: str) -> str:
    """Before the table is measured, so that its columns are wide enough."""
    return printable(cell, console.encoding)
