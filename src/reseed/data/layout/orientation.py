"""Which way round a plain table is.

Labels and well-known kinds of name settle it. Weaker clues turn a table only if two of them
agree, and one alone is put to the user.
"""

from collections.abc import Iterator

import numpy as np

from reseed.data.layout import ranks
from reseed.data.layout.cells import DATE
from reseed.data.layout.columns import Columns
from reseed.data.layout.known_names import (
    AXIS,
    ENOUGH_NAMES,
    SAMPLE,
    are_a_scale,
    are_features,
    are_serial,
    are_serial_samples,
    mostly,
    replicates,
)
from reseed.data.layout.roles import (
    FEATURE_WORDS,
    ONLY_ABOUT_FEATURES,
    SAMPLE_WORDS,
    TALLY,
    Role,
    describes_features,
    words,
)
from reseed.data.table import are_counted, listing
from reseed.errors import Unclear

LEAST_ROWS, MANY_ROWS = 10, 200
UNSETTLED = "Rows are taken as samples. If they are features, set data.transpose=true."


def features_in_rows(columns: Columns) -> tuple[bool, str | None]:
    """Whether to turn a table that has no labels of its own, and a note that says why."""
    if (wanted := columns.options.transpose) is not None:
        return wanted, None
    for evidence, reason in _firm_evidence(columns):
        if evidence:
            return evidence > 0, _turned_since(reason) if evidence > 0 else None
    candidates = _like_columns(columns)
    if not (clues := list(_clues(columns, candidates))):
        return False, UNSETTLED
    if len(clues) > 1:
        return True, _turned_since(", and ".join(clues))
    header = [columns.titles[i] for i in candidates] or columns.titles_in(columns.numeric)
    rows = columns.row_names(columns.of_feature_names)
    raise Unclear(
        f"Its rows may be features, since {clues[0]}. Say which way round it is.",
        {
            f"the samples are the columns ({listing(header, 3)})": {"transpose": True},
            f"the samples are the rows ({listing(rows, 3)})": {"transpose": False},
        },
    )


def _turned_since(reason: str) -> str:
    return f"The table is turned, since {reason}. data.transpose=false overrules."


def _firm_evidence(columns: Columns) -> Iterator[tuple[float, str]]:
    """In the order of its weight. Above 0 if the rows are features, below if they are samples."""
    options, header = columns.options, columns.titles_in(columns.numeric) or columns.titles
    ids, names = map(columns.row_names, (columns.of_sample_ids, columns.of_feature_names))
    known = len(options.features.intersection(names)) - len(options.features.intersection(header))
    yield known, "its rows have the names of the study's features"
    labelled = options.are_samples(header) - options.are_samples(ids)
    yield labelled, "its columns have the ids that the labels have"
    # Beside ids of their own, samples may have a column of genes, such as the one knocked out.
    has_ids = _has_sample_ids(columns)
    yield (
        (mostly(SAMPLE, header) - mostly(SAMPLE, ids))
        + (are_features(ids if has_ids else names) - are_features(header)),
        "the names show that its rows are features and its columns samples",
    )
    yield any(map(TALLY.fullmatch, names[:5] + names[-5:])), "it has a read counter's tallies"
    for i in columns.naming:
        is_only_names = i == columns.of_feature_names and columns.of_sample_ids in (None, i)
        names_rows = columns.leads(i) or (
            is_only_names and columns.is_text[i] and not columns.is_category(i)
        )
        if columns.roles[i] is Role.GENE and names_rows and not has_ids:
            yield 1, f"its column {columns.titles[i]!r} names genes"


def _has_sample_ids(columns: Columns) -> bool:
    if (i := columns.of_sample_ids) is None:
        return False
    firsts = columns.grid.texts[i][:LEAST_ROWS]
    is_called_so = any(
        columns.leads(j) and SAMPLE_WORDS.intersection(words(columns.titles[j])[:1])
        for j in columns.naming
        if columns.roles[j] is Role.ID and not columns.is_category(j)
    )
    return is_called_so or mostly(DATE, firsts)


def _like_columns(columns: Columns) -> list[int]:
    """Those that could be samples, which are all of one kind. None, unless most columns are."""
    numeric = columns.titles_in(columns.numeric)
    candidates = [
        i for i in np.flatnonzero(columns.numeric) if not _is_described(columns.titles[i])
    ]
    if len(candidates) < 2 or (are_a_scale(numeric) and not are_counted(numeric)):
        return []  # as in a table of spectra
    cells, examined = ranks.excerpt(columns.grid.values, np.array(candidates))
    alike = examined[~ranks.likeness(cells).unlike].tolist()
    return alike if 3 * len(alike) >= 2 * len(examined) else []


def _clues(columns: Columns, candidates: list[int]) -> Iterator[str]:
    """That the rows are features."""
    rows = columns.row_names(naming := columns.of_feature_names)[:ENOUGH_NAMES]
    if mostly(DATE, rows):
        return
    are_samples = _has_sample_ids(columns) or are_serial_samples(rows)
    about = _about_features(columns, naming if candidates and not are_samples else None)
    yield from (f"its column {title!r} describes features" for title in about[:1])
    header = [columns.titles[i] for i in candidates]
    if not candidates or are_serial_samples(rows) or mostly(AXIS, header):
        return
    are_named = not (are_samples or are_serial(rows))
    if has_levels := _rows_have_levels(columns.grid.values, candidates, are_named):
        yield "some rows are high in every column and others low, as genes are"
    may_be_features = about or has_levels or not (are_serial if are_samples else are_counted)(rows)
    if may_be_features and replicates(header) and not replicates(rows):
        yield f"its columns are named as replicates are ({listing(header, 4)})"


def _is_described(title: str) -> bool:
    return len(title) < 60 and describes_features(title)


def _rows_have_levels(values: np.ndarray, candidates: list[int], are_named: bool) -> bool:
    """Samples too may be high in all features, or low in all. But few tables of them are long and
    named, and where the rows are merely counted, nothing less than a smooth scale will do."""
    if len(candidates) < 3 or (n_rows := len(values)) < LEAST_ROWS:
        return False
    levels = ranks.row_levels(ranks.excerpt(values, np.array(candidates))[0])
    if not are_named and not (levels.reliability > 0.97 and n_rows >= MANY_ROWS):
        return False
    least = 0.1 if levels.is_sparse else 0.3 if n_rows >= MANY_ROWS else 0.7
    return levels.ratio > 4 and levels.agreement > least


def _about_features(columns: Columns, naming: int | None) -> list[str]:
    """A header such as `metabolite` over the rows' names, or one such as `m/z` beside them."""
    described = filter(_is_described, columns.titles[: ranks.MOST_COLUMNS])
    found = [own for own in described if ONLY_ABOUT_FEATURES.intersection(words(own))]
    is_header = naming is not None and (columns.leads(naming) or columns.is_text[naming])
    if naming is not None and is_header and FEATURE_WORDS & {*words(columns.titles[naming])}:
        found.insert(0, columns.titles[naming])
    return found
