"""A grid's columns, sorted by what they hold: names, labels, other annotations, or measurements."""

import re
from functools import cached_property

import numpy as np

from reseed.data.layout.cells import DATE, NUMBER_WITH_UNIT, Grid, stray_word
from reseed.data.layout.roles import FEATURE_WORDS, Role, words
from reseed.data.names import choose, folded
from reseed.data.options import Options
from reseed.data.table import are_counted, listing
from reseed.errors import ReseedError

R_ROW_NAMES = re.compile(r"X(\.\d+)?|\.\.\.\d+")  # what R calls them once it has read them back
MIN_COUNTED_ROWS = 10  # a shorter run of 1, 2, 3... may well be measured
MOST_CATEGORIES, LEAST_IN_A_CATEGORY = 10, 3


class Columns:
    """Sets of columns are masks. `index` is those that a data frame has as its index."""

    def __init__(self, names: list[str], grid: Grid, options: Options, index: int = 0) -> None:
        self.names, self.grid, self.options = names, grid, options
        self.titles = titles_of(names)
        self._counted: dict[int, int] = {}
        self.roles = [
            options.role(name) or (Role.INDEX if i < index else None)
            for i, name in enumerate(names)
        ]
        self.chosen = options.selection.chosen(self.titles)
        self.dropped = options.selection.dropped(self.titles)
        self.label = self._label()
        self.is_text = self._mask([i for i in grid.first_words if self._is_text(i)])
        # The user has named these, or the study had them as features.
        self.asked_for = self._mask(options.selection.named(self.titles))
        self.asked_for |= [title in options.features for title in self.titles]
        self.is_annotation = self._annotations()

    @property
    def are_chosen(self) -> bool:
        """Whether the user has said which columns to use, which leaves nothing to ask."""
        selection = self.options.selection
        return bool((selection.within(self.titles) if selection.optional else selection).columns)

    @cached_property
    def numeric(self) -> np.ndarray:
        """Those that may be measurements."""
        return self.chosen & ~self.is_text & ~self.is_annotation

    @cached_property
    def naming(self) -> list[int]:
        """Those that may name the rows, from the left."""
        fit = (self.is_text | self.is_annotation) & ~self.dropped
        typed = sorted(self.grid.texts)
        return [i for i in typed if fit[i] and i != self.label and any(self.grid.texts[i])]

    @cached_property
    def of_sample_ids(self) -> int | None:
        """One that is called an id, or else the first column. Distinct values come first."""
        named = [i for i in self.naming if self.roles[i] in (Role.ID, Role.GENE)]
        if named and self.roles[named[0]] is Role.GENE and self.leads(named[0]):
            return named[0]  # symbols repeat, and still read better than the numbers beside them
        leftmost = min((i for i, cells in self.grid.texts.items() if any(cells)), default=0)
        first = [i for i in self.naming[:1] if i == leftmost and self.roles[i] is not Role.GROUP]
        asked = [i for i in self.naming if self.asked_for[i] and self.is_text[i]]
        distinct = [i for i in asked + named + first if self.is_distinct(i)]
        return next(iter(distinct + named + [i for i in first if not self.is_category(i)]), None)

    @cached_property
    def of_feature_names(self) -> int | None:
        """Text comes before numbers, unless they are called genes."""

        def merit(i: int) -> tuple[float, ...]:
            known = len(self.options.features.intersection(self.grid.texts[i]))
            is_gene = self.roles[i] is Role.GENE and self.leads(i)
            is_counted = are_counted(self.grid.texts[i])
            return known, self.asked_for[i], not self.is_category(i), is_gene, not is_counted, -i

        return max(self.naming, key=merit, default=None)

    def row_names(self, column: int | None) -> list[str]:
        """A row with no name gets its number."""
        typed = [""] * len(self.grid.values) if column is None else self.grid.texts[column]
        return [name or str(i) for i, name in enumerate(typed, 1)] if "" in typed else typed

    def leads(self, column: int) -> bool:
        """Whether no measurement stands before it."""
        return not self.numeric[:column].any()

    def is_distinct(self, column: int) -> bool:
        return self._n_values(column) == len(self.grid.values)

    def is_category(self, column: int) -> bool:
        """As `sex` and `site` are, whose few values name no row."""
        most = min(MOST_CATEGORIES, len(self.grid.values) / LEAST_IN_A_CATEGORY)
        return self._n_values(column) <= most

    def require_numbers(self, used: np.ndarray) -> None:
        """A word among a column's numbers is an error, but only if the column is used."""
        for column in sorted(self.grid.first_words):
            if used[column]:
                raise stray_word(self.grid, column, self.titles[column])
        if not used.any():
            raise ReseedError(
                f"None of its columns ({self.listing(self.chosen)}) holds measurements. Features "
                "must be plain numbers, with commas, semicolons or tabs between them."
            )

    def titles_in(self, mask: np.ndarray) -> list[str]:
        return [self.titles[i] for i in np.flatnonzero(mask)]

    def listing(self, mask: np.ndarray, limit: int = 10) -> str:
        return listing(self.titles_in(mask), limit)

    def _n_values(self, column: int) -> int:
        if column not in self._counted:
            self._counted[column] = len(set(self.grid.texts[column]))
        return self._counted[column]

    def _mask(self, columns: list[int]) -> np.ndarray:
        mask = np.zeros(len(self.names), bool)
        mask[columns] = True
        return mask

    def _label(self) -> int | None:
        label = self.options.label_name
        if self.options.transpose or label not in map(folded, self.names):
            return None
        return choose(self.names, self.options.label or label, "column", "data.label")

    def _is_text(self, column: int) -> bool:
        """Mostly words, which are not numbers with a unit."""
        word = self.grid.first_words[column].text
        n_numbers = np.count_nonzero(~np.isnan(self.grid.values[:, column]))
        has_unit = NUMBER_WITH_UNIT.fullmatch(word) and not DATE.fullmatch(word)
        return n_numbers < self.grid.word_counts[column] and not has_unit

    def _annotations(self) -> np.ndarray:
        values, first_cells = self.grid.values, self.grid.texts[0]
        found = np.array([own is not None for own in self.roles])
        for i in np.flatnonzero(found).tolist():
            is_id = self.roles[i] in (Role.ID, Role.GENE)
            if is_id and i and np.mean(values[:, i] % 1 > 0) > 0.5:
                found[i] = False  # a gene called `Id1` has fractions, and an id has none
            elif not is_id and i != self.label and self.asked_for[i]:
                found[i] = False
        for i, name in enumerate(self.names):
            found[i] |= bool(R_ROW_NAMES.fullmatch(name)) and _rises(values[:, i])
        if all(cell.isdecimal() for cell in first_cells) and not self.asked_for[0]:
            padded = any(cell[0] == "0" and len(cell) > 1 for cell in first_cells)  # as 007 is
            many = len(first_cells) >= MIN_COUNTED_ROWS
            of_features = set(words(self.names[0]) or "?") <= FEATURE_WORDS and self.is_distinct(0)
            found[0] |= padded or (many and (are_counted(first_cells) or of_features))
        return found


def titles_of(names: list[str]) -> list[str]:
    return [name or f"column {i + 1}" for i, name in enumerate(names)]


def _rises(values: np.ndarray) -> bool:
    whole_and_rising = (values[1:] % 1 == 0) & (np.diff(values) > 0)
    return len(values) >= MIN_COUNTED_ROWS and bool(whole_and_rising.all())
