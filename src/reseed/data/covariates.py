"""The annotations that travel with a cohort, to check its clusters. No method sees them."""

import re
from collections.abc import Iterator, Sized
from contextlib import suppress

import numpy as np

from reseed.data.labels import are_absent, as_text, prefixes
from reseed.data.layout.roles import is_technical
from reseed.data.names import choose, folded, matches
from reseed.data.settings import BY_PREFIX, Settings
from reseed.data.table import Table, listing
from reseed.errors import ReseedError
from reseed.records import MISSING_SHARE, TOTAL_COUNTS, Covariate

MOST_COVARIATES = 100
MOST_NUMBERED_LEVELS = 10  # a column of more whole numbers is an amount, unless it is technical
STATED_TOTAL = re.compile(r"n_?counts?(_rna)?|total(_counts)?|n_?umis?", re.IGNORECASE)


def gather(table: Table, given: Settings) -> None:
    """Leave in the table's annotations only those to be checked: the named and the technical."""
    _require_few(wanted := list(_named(table, given)))
    named = [_claim(table, name, key) for key, name in wanted]
    if given.group is not None:
        named.append(name := _group_name(table, given))
        table.annotations[name] = _groups(table, given.group, name)
    unasked = [
        name
        for name, cells in table.annotations.items()
        if STATED_TOTAL.fullmatch(name) or (is_technical(name) and _has_groups(cells))
    ]
    _require_few(kept := list(dict.fromkeys(named + unasked)))
    table.annotations = {name: table.annotations[name] for name in kept}


def _require_few(names: Sized) -> None:
    if len(names) > MOST_COVARIATES:
        raise ReseedError(
            f"data.covariates names {len(names):,} annotations, and the limit is {MOST_COVARIATES}."
        )


def encoded(
    table: Table, given: Settings, totals: np.ndarray | None, missing: np.ndarray
) -> list[Covariate]:
    """With each sample's total, if the values are counts, and its share of missing values."""
    batch = batch_name(table, given)
    group = None if given.group is None else _group_name(table, given)
    found = {
        name: as_covariate(name, cells, is_category=name in (batch, group) or is_technical(name))
        for name, cells in table.annotations.items()
    }
    if stated := [
        name for name in found if STATED_TOTAL.fullmatch(name) and not found[name].levels
    ]:
        totals = found[stated[0]].values if totals is None else totals
    measured = {TOTAL_COUNTS: totals, MISSING_SHARE: missing}
    covariates = [
        own._replace(is_group=name == group) for name, own in found.items() if name not in stated
    ]
    return covariates + [
        Covariate(name, values.astype(np.float32))
        for name, values in measured.items()
        if values is not None and np.nanmax(values) > 1.01 * np.nanmin(values)
    ]


def batch_name(table: Table, given: Settings) -> str | None:
    """As the file spells it."""
    names, wanted = list(table.annotations), given.preprocessing["batch"]
    return None if wanted is None else names[choose(names, str(wanted), "annotation", "data.batch")]


def batches_of(table: Table, name: str) -> np.ndarray:
    batches = as_covariate(name, table.annotations[name], is_category=True)
    if (unknown := batches.codes < 0).any():
        raise ReseedError(
            f"These samples have no {name!r}: {listing(table.ids[unknown])}. Give each a batch, or "
            "leave it out."
        )
    if not 1 < len(batches.levels) <= len(table.ids) / 3:
        raise ReseedError(
            f"{name!r} has {len(batches.levels):,} values for {len(table.ids):,} samples. "
            "data.batch takes a column that parts them into two or more groups of several samples."
        )
    return batches.codes


def _named(table: Table, given: Settings) -> Iterator[tuple[str, str]]:
    if (batch := given.preprocessing["batch"]) is not None:
        yield "data.batch", str(batch)
    names = [*table.annotations, *table.features.tolist()] if given.covariates else []
    for pattern, found in zip(given.covariates, matches(names, given.covariates), strict=True):
        yield from (("data.covariates", name) for name in [names[i] for i in found] or [pattern])


def _claim(table: Table, wanted: str, key: str) -> str:
    """Its name among the annotations. If it was read as a feature, it is one no longer."""
    names, features = list(table.annotations), table.features.tolist()
    if folded(wanted) in map(folded, names):
        return names[choose(names, wanted, "annotation", key)]
    if table.label_name is not None and folded(wanted) == folded(table.label_name):
        raise ReseedError(f"{wanted!r} holds the labels, so it cannot also be {key}. Choose one.")
    if wanted not in features or len(features) == 1:
        choose(names, wanted, "annotation", key)
    column = table.columns([place := features.index(wanted)])
    table.annotations[wanted] = (column.toarray() if table.is_sparse else column).ravel()
    table.keep(features=np.arange(len(features)) != place)
    table.notes.append(f"{wanted!r} is named by {key}, so it is no feature.")
    return wanted


def _group_name(table: Table, given: Settings) -> str:
    assert given.group is not None
    return "id prefix" if given.group in BY_PREFIX else _claim(table, given.group, "data.group")


def _groups(table: Table, wanted: str, name: str) -> np.ndarray:
    """A column in which no value repeats, such as the ids', stands for its values' prefixes."""
    cells = table.ids if wanted in BY_PREFIX else as_text(table.annotations[name])
    if wanted in BY_PREFIX or not _has_repeats(cells):
        cells = np.array(prefixes(cells, wanted if wanted in BY_PREFIX[1:] else True))
    if not _has_repeats(cells) or len(set(cells.tolist()) - {""}) < 2:
        raise ReseedError(
            f"data.group={wanted} does not part the samples ({listing(table.ids, 3)}) into groups. "
            "Name a column of mice, donors or machines, or give ids such as mouse7_1 and mouse7_2."
        )
    return cells


def _has_repeats(cells: np.ndarray) -> bool:
    named = cells[cells != ""].tolist()
    return len(set(named)) < len(named)


def _has_groups(cells: np.ndarray) -> bool:
    is_measured = cells.dtype.kind == "f" and (cells % 1 > 0).any()
    return not is_measured and 1 < len(set(cells.tolist())) <= len(cells) / 2


def as_covariate(name: str, cells: np.ndarray, is_category: bool) -> Covariate:
    if cells.dtype.kind == "f" and not is_category and (cells % 1 > 0).any():
        return Covariate(name, cells.astype(np.float32))
    places: dict[object, int] = {}
    typed = cells.tolist() if cells.dtype.kind != "f" else as_text(cells).tolist()
    codes = np.array([places.setdefault(cell, len(places)) for cell in typed])
    levels = np.array([str(cell).removesuffix(".0") for cell in places])
    is_known = ~are_absent(levels)
    with suppress(ValueError):  # if it is text
        numbers = np.where(is_known, np.char.replace(levels, ",", "."), "nan").astype(np.float32)
        is_amount = is_known.sum() > MOST_NUMBERED_LEVELS or (numbers % 1 > 0).any()
        if is_amount and (not is_category or STATED_TOTAL.fullmatch(name)):
            return Covariate(name, numbers[codes])
    renumbered = np.where(is_known, is_known.cumsum() - 1, np.nan).astype(np.float32)
    return Covariate(name, renumbered[codes], tuple(levels[is_known].tolist()))
