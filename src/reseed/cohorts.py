"""The cohorts that some runs were made on: their titles, and which values are the current ones."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from reseed.analysis import Source
from reseed.analysis.runs import dates
from reseed.errors import ReseedError
from reseed.records import DataRecord, differing
from reseed.tracking import Experiment

PARTS_OF_A_FILE = ("layer", "sheet")


@dataclass(eq=False)
class Cohort:
    data: DataRecord  # as it was last read
    representations: dict[str, DataRecord]
    sources: set[tuple[str, str | None]]  # the experiments and sweeps that have its runs
    title: str = ""
    date: str = ""
    is_current: bool = True  # no later values have taken its name
    earlier: list[str] = field(default_factory=list)  # the dates of those whose name it took


def cohorts_of(experiments: Sequence[Experiment], sources: Sequence[Source]) -> list[Cohort]:
    """Oldest first."""
    released: dict[str, float] = defaultdict(float)  # format 1 has no time but that of its runs
    found_in = defaultdict(set)
    for source in sources:
        for run in source.runs:
            if run.tags["reseed.format"] == "1":
                released[run.identity.representation] = run.started
            found_in[run.identity.representation].add((source.name, source.sweep))
    if not found_in:
        names = " or ".join(own.name for own in experiments)
        raise ReseedError(f"No run of {names} has finished. Run its sweep again.")
    records = [
        r for own in experiments for r in own.catalogue.data() if r.representation in found_in
    ]
    if found_in.keys() - {record.representation for record in records}:
        raise experiments[0].catalogue.damaged()
    known = {record.representation: record.cohort for record in records if record.cohort}

    readings = defaultdict(list)
    records = [replace(r, last_read=r.last_read or released[r.representation]) for r in records]
    for record in sorted(records, key=lambda record: record.last_read):
        readings[known.get(record.representation, record.fingerprint)].append(record)
    found = []
    for own in readings.values():
        representations = {record.representation: record for record in own}
        places = set().union(*map(found_in.__getitem__, representations))
        # One command may have read several columns of labels, and each then has its own study.
        last = {_settings(r).get("label"): r for r in own if r.last_read == own[-1].last_read}
        found += [Cohort(record, representations, places) for record in last.values()]
    found.sort(key=lambda cohort: cohort.data.last_read)
    _date(found)
    _entitle(found)
    return found


def choose(cohorts: Sequence[Cohort], wanted: str | None) -> Cohort:
    """By its name, its title or the start of its date. By default the only current one."""
    current = [cohort for cohort in cohorts if cohort.is_current]
    found = [cohort for cohort in current if wanted in (None, cohort.data.name)]
    if wanted and not found:
        found = [c for c in cohorts if wanted == c.title or c.date.startswith(wanted)]
    if wanted and not found:  # the reports of 0.1.0 give the start of a fingerprint
        found = [
            Cohort(own.data, {key: record}, own.sources, own.title, own.date, own.is_current)
            for own in cohorts
            for key, record in own.representations.items()
            if key.startswith(wanted)
        ]
    if len(found) != 1:
        lines = (f"\n  'data={selector(c, cohorts)}'  {c.title}, read {c.date}" for c in cohorts)
        raise ReseedError(f"Choose one of this experiment's data sets:{''.join(lines)}")
    return found[0]


def selector(cohort: Cohort, cohorts: Sequence[Cohort]) -> str:
    """What `choose` takes for it."""
    names = Counter(own.data.name for own in cohorts if own.is_current)
    if not cohort.is_current:
        return cohort.date
    return cohort.data.name if names[cohort.data.name] == 1 else cohort.title


def _date(cohorts: list[Cohort]) -> None:
    for cohort, date in zip(cohorts, dates([c.data.last_read for c in cohorts]), strict=True):
        cohort.date = date
        for later in cohorts:
            if _replaces(later, cohort):
                cohort.is_current = False
                later.earlier.append(date)


def _replaces(later: Cohort, earlier: Cohort) -> bool:
    """Format 1 does not say whether two preprocessings had the same values, so both are kept."""
    new, old = later.data, earlier.data
    steps = [record.preprocessing for record in later.representations.values()]
    parts = PARTS_OF_A_FILE if old.cohort else (*PARTS_OF_A_FILE, "label")
    return (
        new.last_read > old.last_read
        and earlier.sources <= later.sources
        and new.name == old.name
        and all(_settings(new).get(part) == _settings(old).get(part) for part in parts)
        and bool(old.cohort or old.preprocessing in steps)
    )


def _entitle(cohorts: list[Cohort]) -> None:
    """Current namesakes get what tells them apart, and all others their date."""
    current = [cohort for cohort in cohorts if cohort.is_current]
    for cohort in cohorts:
        namesakes = [_settings(own.data) for own in current if own.data.name == cohort.data.name]
        marks = differing(_settings(cohort.data), namesakes) if cohort.is_current else [cohort.date]
        cohort.title = cohort.data.title + "".join(f" [{mark}]" for mark in marks)
    titles = Counter(cohort.title for cohort in cohorts)
    for number, cohort in enumerate(cohorts, 1):
        cohort.title += f" [{number}]" if titles[cohort.title] > 1 else ""


def _settings(record: DataRecord) -> dict[str, Any]:
    """Those that may be shown: a folder's name must not reach the page."""
    given = record.source.get("settings", {})
    shown = {key: given[key] for key in (*PARTS_OF_A_FILE, "label") if given.get(key)}
    return shown | dict(record.preprocessing)
