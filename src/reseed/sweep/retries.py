"""Which runs of a sweep have ended, and which to try next after a worker was lost."""

from collections import Counter
from collections.abc import Iterable

FRUITLESS_ROUNDS = 5
ALONE = 2  # times in flight at a loss, after which a run is tried by itself


class Attempts:
    """A lost worker takes its neighbours down too, so only a run that dies alone is to blame."""

    def __init__(self, count: int) -> None:
        self.count, self.fruitless = count, 0
        self.outcomes: dict[int, str | None] = {}  # each run's error, or None
        self._in_flight: Counter[int] = Counter()

    @property
    def left(self) -> list[int]:
        return [run for run in range(self.count) if run not in self.outcomes]

    def next_round(self) -> list[int]:
        """Empty once all have ended, or if nothing comes of trying."""
        if self.fruitless >= FRUITLESS_ROUNDS:
            return []
        left = sorted(self.left, key=self._in_flight.__getitem__)
        return [run for run in left if self._in_flight[run] < ALONE] or left[:1]

    def record(self, ended: dict[int, str | None]) -> None:
        self.outcomes |= ended
        self.fruitless = 0 if ended else self.fruitless + 1

    def record_loss(self, tried: list[int], in_flight: Iterable[int], error: str) -> None:
        self._in_flight.update(in_flight)
        if len(tried) == 1 and self._in_flight[tried[0]] >= ALONE:
            self.outcomes.setdefault(tried[0], error)
