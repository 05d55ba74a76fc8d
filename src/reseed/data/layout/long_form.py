"""Tables in long form, which have a row for each sample and feature."""

from itertools import permutations

import numpy as np

from reseed.data.layout.columns import Columns
from reseed.data.layout.roles import (
    ANNOTATION_WORDS,
    FEATURE_WORDS,
    MEASURE_WORDS,
    SAMPLE_WORDS,
    Role,
    words,
)
from reseed.data.names import ANY
from reseed.data.table import Table, require_room
from reseed.errors import ReseedError, Unclear

MOST_KEYS = 12  # columns that are tried in pairs
MOST_READINGS = 4


def pivoted(columns: Columns) -> Table | None:
    """If `data.columns` names the samples' column, the features' and the values'."""
    named = columns.options.selection.named(columns.titles)
    if len(named) != 3 or columns.chosen.sum() != 3 or columns.is_text[named[2]]:
        return None
    *keys, measured = named
    if columns.is_distinct(keys[0]):
        return None
    samples, features = (_Key(columns, key) for key in keys)
    is_filled = 2 * len(samples.codes) >= len(samples.names) * len(features.names)
    is_named = columns.is_text[keys[0]] or columns.roles[keys[0]] is not None
    if not (
        is_named and (columns.is_text[keys[1]] or (is_filled and _are_unique(samples, features)))
    ):
        return None
    if samples.names_samples < features.names_samples:
        samples, features = features, samples
    columns.require_numbers(np.arange(len(columns.titles)) == measured)
    table = _pivot(samples, features, columns.grid.values[:, measured])
    table.notes.append(
        f"The table is in long form. Samples come from the column {samples.title!r}, features from "
        f"{features.title!r} and values from {columns.titles[measured]!r}."
    )
    _annotate(table, columns, samples)
    if columns.options.transpose:
        table.turn()
    return table


def refuse_unless_wide(columns: Columns) -> None:
    """Two columns repeat, and tell which value the row holds."""
    if columns.are_chosen or not columns.numeric.any():
        return
    measured = np.flatnonzero(columns.numeric).tolist()
    repeating = [i for i in columns.naming if not columns.is_distinct(i)]
    values = [
        i
        for i in measured
        if (MEASURE_WORDS - ANNOTATION_WORDS).intersection(words(columns.titles[i]))
    ]
    if len(repeating) < 2 or not (values or len(measured) <= MOST_READINGS):
        return
    keys = [key for i in repeating[:MOST_KEYS] if (key := _Key(columns, i)).repeats]
    for samples, features in sorted(permutations(keys, 2), key=_plausibility, reverse=True):
        by_names = samples.names_samples > 0 > features.names_samples and _cross(samples, features)
        if by_names or (len(measured) == 1 and _are_unique(samples, features)):
            keys_named = [samples.title, features.title]
            readings = {
                f"its values are in {columns.titles[i]!r}": {
                    "columns": [*keys_named, columns.titles[i]]
                }
                for i in (values or measured)[:MOST_READINGS]
            }
            raise Unclear(
                f"It seems to be in long form, with a row for each {samples.title!r} and "
                f"{features.title!r}. Name the columns of samples, features and values.",
                readings | {"each row is a sample": {"columns": [ANY], "transpose": False}},
            )


class _Key:
    """A column's distinct cells in their order of appearance, and each row's place among them."""

    def __init__(self, columns: Columns, column: int) -> None:
        self.title = columns.titles[column]
        places: dict[str, int] = {}
        cells = columns.grid.texts[column]
        self.codes = np.array([places.setdefault(cell, len(places)) for cell in cells])
        self.names = np.array(list(places))
        own = set(words(self.title))
        is_id = columns.roles[column] is Role.ID or own & SAMPLE_WORDS
        self.names_samples = -1 if own & FEATURE_WORDS else int(bool(is_id))

    @property
    def repeats(self) -> bool:
        return 1 < len(self.names) <= len(self.codes) / 2


def _plausibility(pair: tuple[_Key, _Key]) -> int:
    return pair[0].names_samples - pair[1].names_samples


def _pairs(samples: _Key, features: _Key) -> np.ndarray:
    return samples.codes * len(features.names) + features.codes


def _are_unique(samples: _Key, features: _Key) -> bool:
    return len(np.unique(_pairs(samples, features))) == len(samples.codes)


def _cross(samples: _Key, features: _Key) -> bool:
    """Whether neither is merely a grouping of the other."""
    most = max(len(samples.names), len(features.names))
    return len(np.unique(_pairs(samples, features))) >= 1.5 * most


def _pivot(samples: _Key, features: _Key, values: np.ndarray) -> Table:
    require_room(shape := (len(samples.names), len(features.names)), 8)
    filled = ~np.isnan(values)
    rows, places, values = samples.codes[filled], features.codes[filled], values[filled]
    table = Table(np.full(shape, np.nan), samples.names, features.names)
    table.values[rows, places] = values
    is_named = (samples.names != "")[rows] & (features.names != "")[places]
    if len(clashes := np.flatnonzero(is_named & (table.values[rows, places] != values))):
        sample, feature = samples.names[rows[clashes[0]]], features.names[places[clashes[0]]]
        raise ReseedError(
            f"Sample {str(sample)!r} has several values for {str(feature)!r}. Average them, or "
            "name a column that tells such samples apart."
        )
    table.keep(samples.names != "", features.names != "")
    return table


def _annotate(table: Table, columns: Columns, samples: _Key) -> None:
    """With the columns that have one value for each sample."""
    _, first_rows = np.unique(samples.codes, return_index=True)
    for i, cells in columns.grid.texts.items():
        own = np.array(cells)
        if columns.titles[i] != samples.title and (own[first_rows][samples.codes] == own).all():
            table.annotations[columns.titles[i]] = own[first_rows][samples.names != ""]
