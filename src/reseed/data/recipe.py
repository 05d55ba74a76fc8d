"""A study's preprocessing, with what it learned, for samples that the study never saw."""

import warnings
from collections import defaultdict
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from reseed.cache import Arrays
from reseed.data.cleaning import (
    fill_missing,
    fill_with_zeros,
    first_cell,
    gaps_of,
    has_gaps,
    settle,
)
from reseed.data.preprocessing import (
    BY_WHOLE_SAMPLES,
    MIXING_STEPS,
    Learned,
    measure,
    mix,
    unusable,
)
from reseed.data.table import Table, listing, with_repeats_counted
from reseed.data.variability import moments
from reseed.errors import ReseedError
from reseed.records import are_numbered

PREFIX = "recipe_"


class Samples(NamedTuple):
    """Preprocessed, as in a `Dataset`."""

    X: np.ndarray
    measured: np.ndarray
    missing_share: np.ndarray
    refused: np.ndarray  # whether a sample has values that the steps cannot take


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
    def needed(self) -> np.ndarray:
        """Which features reach the result."""
        every = np.ones(len(self.features), bool)
        by_whole_samples = any(self.steps.get(step) for step in BY_WHOLE_SAMPLES)
        return every if by_whole_samples else self.learned.get("kept", every)

    def unscaled(self, measured: np.ndarray) -> np.ndarray:
        """Measured features in the units that they had before `scale`."""
        return measured * self.learned.get("spread", 1.0) + self.learned.get("centre", 0.0)

    @property
    def mixes_features(self) -> bool:
        return any(map(self.steps.get, ("batch", *MIXING_STEPS)))

    def apply(self, table: Table, *, fill_absent: bool = False) -> Samples:
        """In place. Features are matched by name, and the table's notes say what was done."""
        absent = self._align(table, fill_absent)
        settle(table)
        refused = self._blank_unusable(table)
        missing_share = self._fill_gaps(table, absent)
        with np.errstate(over="ignore"):
            measure(table, self.steps, {"exponent": np.array(0)} | self.learned)
            return Samples(*self._mixed(table), missing_share, refused)

    def relearned(
        self, samples: Samples, kept: np.ndarray, most_axes: int
    ) -> tuple["Recipe", Samples]:
        """Means, spreads and axes from the kept samples alone, since they betray any other.

        The samples' places change as little as can be: a spread stays unless the others made it.
        """
        learned = {k: v for k, v in self.learned.items() if k not in ("origin", "axes")}
        values = samples.measured.copy()
        if "spread" in learned:
            centre, spread = moments(Table.of_matrix(values[kept], "The samples"))
            spread = np.where(spread > 0, np.minimum(1, 2 * spread), 1 / learned["spread"])
            learned["centre"], learned["spread"] = self.unscaled(centre), learned["spread"] * spread
            values -= centre
            values /= spread
        recipe = replace(self, learned=learned)
        if count := self.steps.get("pca"):
            steps = {"pca": count if count >= values.shape[1] else min(count, most_axes)}
            mix(Table.of_matrix(values[kept], "The samples"), steps, learned)
        X, measured = recipe._mixed(Table.of_matrix(values, "The samples"))
        return recipe, samples._replace(X=X, measured=measured)

    def uncorrected(self, samples: Samples) -> Samples:
        """As `apply` would give them, since no correction for batches extends to new samples."""
        table = Table.of_matrix(samples.measured.copy(), "The samples")
        return samples._replace(X=self._mixed(table)[0])

    def _mixed(self, table: Table) -> tuple[np.ndarray, np.ndarray]:
        """The matrix after the last steps, and before them."""
        measured = table.values.copy() if self.mixes_features else None
        mix(table, self.steps, self.learned)
        return table.values, table.values if measured is None else measured

    def _blank_unusable(self, table: Table) -> np.ndarray:
        """Sets such cells to 0. Returns the samples that have one in a feature that is needed."""
        refused = np.zeros(len(table.ids), bool)
        example = first_cell(table, partial(unusable, settings=self.steps))
        if example and table.is_sparse:
            cells = table.values.tocoo()
            found = unusable(cells.data, self.steps)
            refused[cells.row[found & self.needed[cells.col]]], table.values.data[found] = True, 0
        elif example:
            found = unusable(table.values, self.steps)
            refused[:], table.values[found] = found[:, self.needed].any(axis=1), 0
        if refused.all() and len(refused) > 1:
            raise ReseedError(
                f"{example}, and every sample has values that the study's preprocessing cannot "
                "take. Give the samples as raw as the study's were."
            )
        return refused

    def _fill_gaps(self, table: Table, absent: np.ndarray) -> np.ndarray:
        """Returns each sample's share of the needed features that it had no value for."""
        needed = self.needed
        missing = np.full(len(table.ids), np.count_nonzero(absent & needed))
        if self.steps.get("missing") == "zero" and has_gaps(table):
            missing += needed.sum() * (gaps_of(table).sum(axis=1) == len(needed))
            fill_with_zeros(table)
        elif has_gaps(table):
            missing += gaps_of(table) @ needed.astype(int)
            if (missing == needed.sum()).all():
                raise ReseedError("None of these samples has a value. Check the file.")
            refusing = self.steps.get("missing") == "refuse"
            if not table.is_sparse:  # these gaps matter to no result
                table.values[:, ~needed] = self.medians[~needed]
                table.values[refusing & (missing == needed.sum())] = self.medians
            fill_missing(table, "refuse" if refusing else "median", self.medians)
        return missing / needed.sum()

    def _align(self, table: Table, fill_absent: bool) -> np.ndarray:
        """Give the table the study's features. Returns which of them it lacked."""
        nameless = are_numbered(table.features) or not self.has_names
        if nameless and sorted(table.features) != sorted(self.features):
            self._take_in_order(table)
            return np.zeros(len(self.features), bool)
        places = {name: column for column, name in enumerate(with_repeats_counted(table.features))}
        columns = np.array([places.pop(name, -1) for name in with_repeats_counted(self.features)])
        absent = columns < 0
        self._check_absent(table, absent, fill_absent)
        if twice := sorted({name for name, _ in places}.intersection(self.features.tolist())):
            raise ReseedError(
                f"These features appear more often than in the study: {listing(twice)}."
            )
        if places:
            others = listing([name for name, _ in places])
            table.notes.append(f"Features that the study did not have are ignored: {others}.")
        _pair_repeats(self.features.tolist(), table.features.tolist(), columns)
        if absent.any():
            columns[absent] = len(table.features) + np.arange(absent.sum())
            filling, every_row = self.medians[None, absent], np.zeros(len(table.ids), int)
            if table.is_sparse:
                table.values = sparse.hstack([table.values, sparse.csr_array(filling)[every_row]])
            else:
                table.values = np.hstack([table.values, filling[every_row]])
        if not np.array_equal(columns, np.arange(table.values.shape[1])):
            table.values = table.columns(columns)
        table.features = self.features
        return absent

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
        needed = self.needed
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


def _pair_repeats(study: list[str], new: list[str], columns: np.ndarray) -> None:
    """Features of one name were paired in order. Their neighbours may show another order."""
    repeats = defaultdict(list)
    for feature in np.flatnonzero(columns >= 0).tolist():
        repeats[study[feature]].append(feature)

    def neighbours(names: list[str], place: int) -> tuple[str, ...]:
        return tuple(sorted(names[max(place - 1, 0) : place + 2]))

    for features in (own for own in repeats.values() if len(own) > 1):
        found = {neighbours(new, column): column for column in columns[features].tolist()}
        wanted = [neighbours(study, feature) for feature in features]
        if len(found) == len(wanted) and found.keys() == set(wanted):
            columns[features] = [found[key] for key in wanted]
