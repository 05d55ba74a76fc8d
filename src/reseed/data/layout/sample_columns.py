"""Which columns are the samples, in a table that has its features in rows.

Samples are all of one kind, so a column that stands out may be something else. It is left out if
it stands out in two ways, of its name, its place and its values. One way is put to the user.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import combinations, filterfalse

import numpy as np

from reseed.data.layout import ranks
from reseed.data.layout.columns import Columns
from reseed.data.layout.known_names import SAMPLE, replicates
from reseed.data.layout.roles import (
    ANNOTATION_WORDS,
    KIND_WORDS,
    MEASURE_WORDS,
    describes_features,
    is_only_a_measure,
    words,
)
from reseed.data.names import ANY, patterns_for
from reseed.data.table import listing
from reseed.errors import ReseedError, Unclear

MOST_READINGS = 8
STAR_COLUMNS = ["column 2", "column 3", "column 4"]  # of which the first is unstranded
AS_SAMPLES = {"each row is a sample, and these columns are its features": {"transpose": False}}


def sample_columns(columns: Columns) -> np.ndarray:
    """A mask. In a very wide table, only the columns near its ends are examined."""
    candidates = columns.numeric.copy()
    if not candidates.any():
        return candidates
    _, examined = ranks.excerpt(columns.grid.values[:1], np.flatnonzero(candidates))
    for i in examined:
        candidates[i] = columns.asked_for[i] or not describes_features(columns.titles[i])
    if columns.are_chosen:
        return candidates
    _require_several(columns, candidates)
    families = _families(columns, candidates)
    named = [[columns.titles[i] for i in own] for own in families.values()]
    _require_one_measure(columns, named, columns.titles_in(candidates))
    cells, examined = ranks.excerpt(columns.grid.values, np.flatnonzero(candidates))
    values = ranks.likeness(cells)
    _require_one_block(columns.titles_in(candidates), values.unlike)
    doubts = _doubts(columns, examined, values, families)
    candidates[[i for i, reasons in doubts.items() if len(reasons) > 1]] = False
    if unsettled := {i: reasons[0] for i, reasons in doubts.items() if len(reasons) == 1}:
        raise _question(columns, unsettled)
    return candidates


def _require_several(columns: Columns, candidates: np.ndarray) -> None:
    titles = columns.titles_in(candidates)
    if not titles:
        raise Unclear(
            f"Its columns ({columns.listing(columns.numeric)}) describe the rows, and none is a "
            "sample. Give the table that has a value for each sample.",
            AS_SAMPLES,
        )
    if len(titles) > 1 and all(map(is_only_a_measure, titles)):
        kinds = f"{len(titles)} kinds of value ({columns.listing(candidates)})"
        if columns.options.features:
            readings = {f"its values are {own!r}": {"columns": [own]} for own in titles}
            raise Unclear(f"It is one sample, with {kinds}. Choose the study's kind.", readings)
        raise _one_sample(f", with {kinds}")
    if titles == STAR_COLUMNS and columns.grid.texts[0][0] == "N_unmapped":
        raise _one_sample(", counted by STAR in three ways")
    if len(titles) == 1 and not columns.options.features:  # new samples may come one at a time
        raise _one_sample("")


def _one_sample(kinds: str) -> ReseedError:
    return ReseedError(
        f"It is one sample{kinds}. For a cohort, set data.path to the folder that has such a file "
        "for each sample."
    )


def _families(columns: Columns, candidates: np.ndarray) -> dict[str, list[int]]:
    """Columns by the measure that their headers start or end with, such as `* fpkm`."""
    found = defaultdict(list)
    for i in np.flatnonzero(candidates).tolist():
        own = words(title := columns.titles[i])
        if MEASURE_WORDS.isdisjoint(own) or is_only_a_measure(title):
            continue
        shape = " ".join(word if word in KIND_WORDS else ANY for word in own)
        found[re.sub(r"\*.*\*", ANY, shape)].append(i)
    return {
        shape: own
        for shape, own in found.items()
        if len(own) > 1 and not MEASURE_WORDS.isdisjoint(shape.split())
    }


def _require_one_measure(columns: Columns, families: list[list[str]], titles: list[str]) -> None:
    """As counts beside FPKM are not. A kind that has no measure's name is known by its samples'."""
    stems = [{_stem(title) for title in own} for own in families]
    groups = families.copy()
    if len(families) == 1:
        others = defaultdict(list)
        for title in filterfalse(set(families[0]).__contains__, titles):
            own = tuple(words(title))
            for cut in range(1, len(own) + 1):
                if own[:cut] in stems[0] or own[-cut:] in stems[0]:
                    others[own[cut:] if own[:cut] in stems[0] else own[:-cut]].append(title)
        groups += [own for own in others.values() if len(own) == len(families[0])]
    elif not any(a & b for a, b in combinations(stems, 2)):
        return  # such as `raw_1` and `norm_2`, which are not the same samples
    if len(groups) > 1:
        numeric = columns.titles_in(columns.numeric)
        readings = {
            f"the samples are {_first_and_last(own)}": {"columns": patterns_for(own, numeric, 1)}
            for own in groups[:MOST_READINGS]
        }
        raise Unclear(
            f"It has {len(groups)} kinds of value for each sample. Choose one.",
            readings | {"they are all separate samples": {"columns": [ANY]}},
        )


def _require_one_block(titles: list[str], unlike: np.ndarray) -> None:
    half = len(titles) // 2
    if titles[:half] == titles[half:] and 4 * unlike.sum() > len(unlike):
        raise ReseedError(
            f"It has each sample twice, from {titles[0]!r} on, with two kinds of value under the "
            "same names. Keep one set of columns."
        )


def _stem(title: str) -> tuple[str, ...]:
    """The words that name the sample."""
    return tuple(word for word in words(title) if word not in KIND_WORDS)


def _first_and_last(titles: list[str]) -> str:
    return f"{titles[0]!r} to {titles[-1]!r}"


def _doubts(
    columns: Columns, examined: np.ndarray, values: ranks.Likeness, families: dict[str, list[int]]
) -> dict[int, list[str]]:
    """The ways in which each column stands out."""
    spelled = {i: words(columns.titles[i]) for i in examined.tolist()}
    usage = Counter(word for own in spelled.values() for word in set(own))
    rare = {word for word in ANNOTATION_WORDS if 2 * usage[word] <= len(spelled)}
    namesakes = _Namesakes(columns, spelled, set(examined[values.unlike].tolist()))
    family = set(max(families.values(), key=len, default=()))
    if not family:
        design = set(replicates([columns.titles[i] for i in spelled]))
        family = {
            i for i in spelled if design and (columns.titles[i] in design or len(spelled[i]) > 1)
        }
    block = _longest_run(examined[columns.numeric[examined]], columns)
    groups = Counter(tuple(own[:-1]) for own in spelled.values() if len(own) > 1)
    doubts = {}
    for i, is_alike in zip(spelled, values.alike, strict=True):
        is_apart = i not in block and not namesakes.has_any_in(i, block)
        by_name = _is_annotation(columns.titles[i], rare)
        is_a_group = groups[tuple(spelled[i])] > 1
        by_values = i in namesakes.unlike if by_name else namesakes.is_unlike(i)
        strong = [
            *["its name is that of an annotation"] * by_name,
            *["it has the name of a group of samples, as their mean would"] * is_a_group,
            *["its values are unlike the others'"] * by_values,
        ]
        weak = [
            *["it stands among the annotations"] * (is_apart and i < min(block)),
            *["its name is not built as the others' are"] * (bool(family) and i not in family),
        ]
        if strong or (weak and not is_alike):
            doubts[i] = strong + weak
    return doubts


def _is_annotation(title: str, rare: set[str]) -> bool:
    is_accession = SAMPLE.fullmatch(title)  # whose letters may spell anything
    return not is_accession and (is_only_a_measure(title) or not rare.isdisjoint(words(title)))


def _longest_run(examined: np.ndarray, columns: Columns) -> set[int]:
    """Of neighbours with no annotation between them."""
    is_break = ~columns.numeric
    is_break[np.setdiff1d(np.arange(examined.max())[: ranks.MOST_COLUMNS // 2], examined)] = True
    runs = is_break.cumsum()[examined]
    sizes = np.bincount(runs)
    return set(examined[runs == np.flatnonzero(sizes == sizes.max())[-1]].tolist())


class _Namesakes:
    """Columns whose names begin or end alike. A failed sample has some; a length has none."""

    def __init__(self, columns: Columns, spelled: dict[int, list[str]], unlike: set[int]) -> None:
        self.spelled, self.unlike = spelled, unlike
        self.marks = {i: set(self._marks(columns.titles[i], own)) for i, own in spelled.items()}
        self.holders = defaultdict(set)
        for i, marks in self.marks.items():
            for mark in marks:
                self.holders[mark].add(i)

    def has_any_in(self, column: int, others: set[int]) -> bool:
        return any(not self.holders[mark].isdisjoint(others) for mark in self.marks[column])

    def is_unlike(self, column: int) -> bool:
        """Unless ordinary namesakes vouch for it, as they cannot if all `*_z` are unlike."""
        if column not in self.unlike:
            return False
        groups = [own for mark in self.marks[column] if len(own := self.holders[mark]) > 1]
        wholly_unlike = [own <= self.unlike for own in groups]
        return (
            any(wholly_unlike) if len(self.spelled[column]) > 2 and groups else all(wholly_unlike)
        )

    @staticmethod
    def _marks(title: str, own: list[str]) -> Iterator[tuple[str, str]]:
        if SAMPLE.fullmatch(title):
            yield "accession", ""
        for side, word in zip(("first", "last"), own[:1] + own[1:][-1:], strict=False):
            yield side, "" if word.isdecimal() or (side == "last" and len(word) == 1) else word


def _question(columns: Columns, reasons: dict[int, str]) -> Unclear:
    titles, (first, *others) = [columns.titles[i] for i in reasons], reasons
    more = f", nor may {listing(titles[1:], 5)}" if others else ""
    drop = [*columns.options.selection.drop, *patterns_for(titles, columns.titles)]
    return Unclear(
        f"The column {titles[0]!r} may not be a sample, since {reasons[first]}{more}.",
        {
            "these are not samples" if others else "it is not a sample": {"drop": drop},
            "they are samples" if others else "it is a sample": {"columns": [ANY]},
        },
    )
