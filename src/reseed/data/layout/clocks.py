"""Columns that tell when a sample was taken. As features, they would cut a log into pieces."""

import numpy as np

from reseed.data.layout.columns import MIN_COUNTED_ROWS, Columns
from reseed.data.layout.roles import TIME_WORDS, words
from reseed.data.names import ANY
from reseed.errors import Unclear

UNIT_WORDS = {"s", "min", "h", "utc", "unix", "local", "stamp", "in"}
CALENDAR = {"year", "month", "day", "hour", "minute", "second"}  # two of which make a date
STAMP_WORDS = {"timestamp", "datetime", "unixtime"}
FIRST_ROWS = 200
MOSTLY = 0.9  # since a clock may be reset, or skip a night
LEAST_STEPS = 4
STEADY = 0.985  # sorted normal values correlate with their ranks at 0.977


def clocks(columns: Columns) -> np.ndarray:
    """A mask of those that are called times and run as times do. If one only runs so, it asks."""
    found = np.zeros_like(columns.numeric)
    if columns.are_chosen or columns.numeric.sum() < 2:
        return found
    values, titles = columns.grid.values, columns.titles
    candidates = np.flatnonzero(columns.numeric & ~columns.asked_for)
    found[candidates] = [_is_stamp(titles[i]) for i in candidates]
    found[candidates] |= _are_dates(values[:FIRST_ROWS, candidates])
    calendar = [i for i in candidates if titles[i].lower() in CALENDAR]
    found[calendar] |= len(calendar) > 1
    # Nearly every feature of a wide table is ruled out by its first rows.
    running = candidates[_runs_one_way(values[:FIRST_ROWS, candidates], 0)].tolist()
    running = [i for i in running if _runs_one_way(values[:, i], LEAST_STEPS)]
    for i in running:
        if (own := set(words(titles[i]))) & TIME_WORDS:  # which `reaction time` has too
            found[i] |= own <= TIME_WORDS | UNIT_WORDS or _ticks(values[:, i], may_be_uneven=True)
    unnamed = [i for i in running if not found[i]]
    is_alone = len(unnamed) == 1 and (columns.numeric & ~found).sum() > 2
    if is_alone and not columns.options.features and _ticks(values[:, unnamed[0]], unnamed[0] == 0):
        title = titles[unnamed[0]]
        raise Unclear(
            f"The column {title!r} rises from row to row, as a time or a count of rows does.",
            {
                "it is not a feature": {"drop": [*columns.options.selection.drop, title]},
                "it was measured, and the rows are sorted by it": {"columns": [ANY]},
            },
        )
    return found


def _is_stamp(title: str) -> bool:
    own = words(title) if "time" in title.casefold() else []
    return not STAMP_WORDS.isdisjoint([*own, "".join(own)])


def _are_dates(values: np.ndarray) -> np.ndarray:
    """Written as 20240131."""
    eight_digits = (values[0] > 19_000_000) & (values[0] < 21_000_000)
    own = values[:, eight_digits]
    in_calendar = np.isin(own // 100 % 100, range(1, 13)) & np.isin(own % 100, range(1, 32))
    eight_digits[eight_digits] = in_calendar.all(axis=0) & (len(values) > LEAST_STEPS)
    return eight_digits


def _runs_one_way(values: np.ndarray, least_steps: int) -> np.ndarray:
    with np.errstate(invalid="ignore"):
        steps = np.diff(values, axis=0)
    up, down = (steps > 0).sum(axis=0), (steps < 0).sum(axis=0)
    return (np.maximum(up, down) >= MOSTLY * (up + down)) & (up + down >= least_steps)


def _ticks(values: np.ndarray, may_be_uneven: bool) -> bool:
    """It rises by even steps, or at least at a steady pace, which sorted measurements do not."""
    steps = np.diff(values)
    if len(values) < MIN_COUNTED_ROWS or not (steps > 0).mean() >= MOSTLY:
        return False
    is_even = np.isclose(steps, np.median(steps), rtol=1e-3, atol=0).mean() >= MOSTLY
    is_steady = values[0] >= 0 and np.corrcoef(values, np.arange(len(values)))[0, 1] > STEADY
    return bool(is_even or (may_be_uneven and is_steady))
