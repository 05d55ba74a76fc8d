"""Columns that tell when a sample was taken. As features, they would cut a log into pieces."""

import numpy as np

from reseed.data.layout.columns import MIN_COUNTED_ROWS, Columns
from reseed.data.layout.roles import words
from reseed.data.names import ANY
from reseed.errors import Unclear

TIME_WORDS = {
    *("time", "date", "epoch", "elapsed", "t", "ts", "step", "frame", "cycle", "event", "tick"),
    *("ms", "sec", "secs", "seconds", "minute", "minutes", "hour", "hours", "day", "days", "year"),
}
CALENDAR = {"year", "month", "day", "hour", "minute", "second"}  # two of which make a date
STAMP_WORDS = {"timestamp", "datetime", "unixtime"}
FIRST_ROWS = 200
MOSTLY = 0.9  # since a clock may be reset, or skip a night
LEAST_STEPS = 4


def clocks(columns: Columns) -> np.ndarray:
    """A mask of those that are called times and run as times do. One of the two is a question."""
    found = np.zeros_like(columns.numeric)
    if columns.are_chosen or columns.numeric.sum() < 2:
        return found
    values = columns.grid.values
    # Nearly every feature of a wide table is ruled out by its first rows.
    candidates = columns.numeric & ~columns.asked_for & _runs_one_way(values[:FIRST_ROWS], 0)
    running = [i for i in np.flatnonzero(candidates) if _runs_one_way(values[:, i], LEAST_STEPS)]
    for i in np.flatnonzero(columns.numeric & ~columns.asked_for):
        found[i] = len(title := columns.titles[i]) > 7 and _is_stamp(title)
    calendar = [i for i in np.flatnonzero(columns.numeric) if columns.titles[i].lower() in CALENDAR]
    found[calendar] |= (len(calendar) > 1) & ~columns.asked_for[calendar]
    for i in running:
        found[i] |= not TIME_WORDS.isdisjoint(words(columns.titles[i]))
    unnamed = [i for i in running if not found[i]]
    is_alone = len(unnamed) == 1 and (columns.numeric & ~found).sum() > 2
    if is_alone and not columns.options.features and _ticks(values[:, unnamed[0]], unnamed[0] == 0):
        title = columns.titles[unnamed[0]]
        raise Unclear(
            f"The column {title!r} rises from row to row, as a time or a count of rows does.",
            {
                "it is not a feature": {"drop": [*columns.options.selection.drop, title]},
                "it was measured, and the rows are sorted by it": {"columns": [ANY]},
            },
        )
    return found


def _is_stamp(title: str) -> bool:
    return "time" in title.casefold() and not STAMP_WORDS.isdisjoint(
        [*words(title), "".join(words(title))]
    )


def _runs_one_way(values: np.ndarray, least_steps: int) -> np.ndarray:
    with np.errstate(invalid="ignore"):
        steps = np.diff(values, axis=0)
    up, down = (steps > 0).sum(axis=0), (steps < 0).sum(axis=0)
    return (np.maximum(up, down) >= MOSTLY * (up + down)) & (up + down >= least_steps)


def _ticks(values: np.ndarray, is_first: bool) -> bool:
    """By even steps or, in the first column, by any."""
    steps = np.diff(values)
    is_even = np.isclose(steps, np.median(steps), rtol=1e-3, atol=0).mean() >= MOSTLY
    return (
        len(values) >= MIN_COUNTED_ROWS
        and (steps > 0).mean() >= MOSTLY
        and (bool(is_even) or (is_first and bool((steps > 0).all())))
    )
