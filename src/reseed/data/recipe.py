"""A study's preprocessing, with what it learned, for samples that the study never saw."""

import warnings
from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from reseed.cache import Arrays
from reseed.data.cleaning import fill_missing, has_gaps, settle
from reseed.data.preprocessing import BY_WHOLE_SAMPLES, Learned, preprocess
from reseed.data.table import Table, are_numbered, listing
from reseed.errors import ReseedError

PREFIX = "recipe_"


@dataclass(frozen=True)
class Recipe:
    steps: dict[str, Any]  # the `data.*` keys of the preprocessing
    columns: np.ndarray  # the features as they were read
    features: np.ndarray  # without the empty ones
    medians: np.ndarray
    learned: Learned

    def arrays(self) -> dict[str, np.ndarray]:
        own = {"columns": self.columns, "features": self.features, "medians": self.medians}
        return {PREFIX + name: array for name, array in (own | self.learned).items()}

    @classmethod
    def from_arrays(cls, steps: dict[str, Any], arrays: Arrays) -> "Recipe":
        own = {
            name.removeprefix(PREFIX): arrays[name] for name in arrays if name.startswith(PREFIX)
        }
        return cls(steps, own.pop("columns"), own.pop("features"), own.pop("medians"), own)

    @property
    def has_names(self) -> bool:
        return not are_numbered(self.columns)

    @property
    def _needed(self) -> np.ndarray:
        """Which features reach the result."""
        every = np.ones(len(self.features), bool)
        by_whole_samples = any(self.steps.get(step) for step in BY_WHOLE_SAMPLES)
        return every if by_whole_samples else self.learned.get("kept", every)

    def apply(self, table: Table, *, fill_absent: bool = False) -> None:
        """In place. Features are matched by name, and the table's notes say what was done."""
        self._align(table, fill_absent)
        settle(table)
        if has_gaps(table):
            table.values[:, ~self._needed] = self.medians[~self._needed]
            if (empty := np.isnan(table.values)[:, self._needed].all(axis=1)).all():
                raise ReseedError("None of these samples has a value. Check the file.")
            if empty.any():
                names = listing(table.ids[empty])
                table.notes.append(f"Samples with no values are left out: {names}.")
                table.keep(samples=~empty)
            fill_missing(table, self.steps.get("missing", "median"), self.medians)
        try:
            preprocess(table, self.steps, self.learned)
        except ReseedError as error:  # whose remedy is for a study, which can change its steps
            cause = str(error).partition(". If ")[0]
            raise ReseedError(f"{cause}. Give the samples as raw as the study's were.") from None

    def _align(self, table: Table, fill_absent: bool) -> None:
        nameless = are_numbered(table.features) or not self.has_names
        if nameless and sorted(table.features) != sorted(self.features):
            self._take_in_order(table)
            return
        places = {name: column for column, name in enumerate(_distinct(table.features))}
        columns = np.array([places.pop(name, -1) for name in _distinct(self.features)])
        absent = columns < 0
        self._check_absent(table, absent, fill_absent)
        if twice := sorted({name for name, _ in places}.intersection(self.features.tolist())):
            raise ReseedError(
                f"These features appear more often than in the study: {listing(twice)}."
            )
        if places:
            others = listing([name for name, _ in places])
            table.notes.append(f"Features that the study did not have are ignored: {others}.")
        if absent.any():
            columns[absent] = len(table.features) + np.arange(absent.sum())
            filling = self.medians[None, absent]
            every_row = np.zeros(len(table.ids), int)
            if table.is_sparse:
                table.values = sparse.hstack([table.values, sparse.csr_array(filling)[every_row]])
            else:
                nothing = np.isnan(table.values).all(axis=1, keepdims=True)
                table.values = np.hstack([table.values, np.where(nothing, np.nan, filling)])
        if not np.array_equal(columns, np.arange(table.values.shape[1])):
            table.values = (table.values.tocsr() if table.is_sparse else table.values)[:, columns]
        table.features = self.features

    def _take_in_order(self, table: Table) -> None:
        if len(table.features) == len(self.columns):
            table.keep(features=np.isin(self.columns, self.features))
        if len(table.features) != len(self.features):
            raise ReseedError(
                f"The study had {len(self.columns):,} features, and these samples have "
                f"{len(table.features):,}. Without names, features are matched by position."
            )
        table.notes.append("Features are matched by position, since one side has no names.")
        table.features = self.features

    def _check_absent(self, table: Table, absent: np.ndarray, fill: bool) -> None:
        needed = self._needed
        if not (lacking := self.features[absent & needed]).size:
            return
        fact = f"{len(lacking):,} of the study's {needed.sum():,} features: {listing(lacking)}"
        if len(lacking) == needed.sum():
            raise ReseedError(
                f"These samples lack all {fact}. They have {listing(table.features, 4)}. Use the "
                "same names, or set data.transpose if those are the samples."
            )
        if not fill:
            raise ReseedError(
                f"These samples lack {fact}. Add them, or set fill=true to use the study's medians."
            )
        table.notes.append(f"The study's medians stand in for {fact}.")
        warnings.warn(table.notes[-1], stacklevel=6)


def _distinct(names: np.ndarray) -> list[tuple[str, int]]:
    """Gene symbols repeat. The second of a name is matched with the second."""
    seen: Counter[str] = Counter()
    found = []
    for name in names.tolist():
        found.append((name, seen[name]))
        seen[name] += 1
    return found
