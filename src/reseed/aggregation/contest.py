"""Which configuration leads in a measure, and whether the runs bear that out."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np

from reseed.aggregation.configuration import Configuration
from reseed.aggregation.resampling import MIN_RUNS, Estimate
from reseed.aggregation.wording import listing, with_interval


class Contest(NamedTuple):
    leader: Configuration
    estimate: Estimate
    beaten: list[Configuration]
    rivals: list[Configuration]  # within the seeds' noise of the leader
    untested: list[Configuration]  # they or the leader have too few runs to tell

    @classmethod
    def among(
        cls, entrants: Iterable[Configuration], measure: Callable[[Configuration], Estimate]
    ) -> "Contest | None":
        estimates = {c: measure(c) for c in entrants}
        ranked = [c for c in estimates if not np.isnan(estimates[c].value)]
        ranked.sort(key=lambda c: (-round(estimates[c].value, 9), c.prototypes))
        if not ranked:
            return None
        contest = cls(ranked[0], best := estimates[ranked[0]], [], [], [])
        for c in ranked[1:]:
            if np.isnan((best - estimates[c]).interval[0]):
                contest.untested.append(c)
            else:
                (contest.beaten if best.beats(estimates[c]) else contest.rivals).append(c)
        return contest

    @property
    def score(self) -> str:
        return with_interval(self.estimate)

    def doubts(self) -> list[str]:
        """What speaks against the leader, briefly."""
        if self.rivals:
            return [
                f"As good within the noise: {listing((c.whole.title for c in self.rivals), 3)}."
            ]
        return [f"With under {MIN_RUNS} seeds, its lead is untested."] if self.untested else []

    def verdict(self) -> Iterator[str]:
        if self.rivals:
            yield f"These runs cannot tell it apart from {listing(c.title for c in self.rivals)}."
        elif self.beaten:
            others = "the others with enough seeds" if self.untested else "every other one"
            yield f"Its lead over {others} holds when the runs are resampled."
        if self.untested:
            names = listing(c.title for c in self.untested)
            yield f"It takes at least {MIN_RUNS} seeds on each side to test it against {names}."

    def outcome(self, measure: str) -> str:
        if self.rivals:
            return f"no method clearly leads in {measure}"
        if self.untested:
            return f"there are too few seeds to compare {measure}"
        return f"{self.leader.series} clearly leads in {measure}"
