"""One progress bar for jobs that may run in other processes, or on other machines."""

import threading
from collections.abc import Iterable
from datetime import timedelta

from rich import progress
from rich.console import Console, RenderableType
from rich.text import Text

from reseed.sweep.packs import Pack

SECONDS_BETWEEN_LINES = 60
STALE_SECONDS, STALE_SHARE = 10, 0.1  # a run that lasts both outdates the estimate of what is left


class ProgressBar(progress.Progress):
    """Follows the outcomes that packs write. `titles` names the runs of each."""

    def __init__(self, titles: dict[Pack, list[str]], console: Console) -> None:
        self._titles, self._ended = titles, dict.fromkeys(titles, 0)
        self._since: dict[tuple[Pack, int], float] = {}  # when each run was first seen running
        super().__init__(
            progress.BarColumn(),
            progress.MofNCompleteColumn(),
            "runs in",
            progress.TimeElapsedColumn(),
            "{task.description}",
            console=console,
            refresh_per_second=2,
            speed_estimate_period=600,
        )
        self.add_task("", total=sum(map(len, titles.values())))
        self._stopped = threading.Event()

    def start(self) -> None:
        super().start()
        if not self.console.is_terminal:
            threading.Thread(target=self._print_now_and_then, daemon=True).start()

    def stop(self) -> None:
        self._stopped.set()
        super().stop()

    def _print_now_and_then(self) -> None:
        """A log file cannot be redrawn, and would show nothing until the end."""
        while not self._stopped.wait(SECONDS_BETWEEN_LINES):
            self.console.print(self.get_renderable())

    def get_renderables(self) -> Iterable[RenderableType]:
        for task in self.tasks:
            running = self._running()
            seconds, title = max(running, default=(0, ""))
            self.update(task.id, completed=sum(self._ended.values()))
            left = task.time_remaining
            fresh = left and seconds < max(STALE_SECONDS, STALE_SHARE * left)
            self.update(task.id, description=f"{_clock(left)} left" if left and fresh else "")
            yield from super().get_renderables()
            if running and not self._stopped.is_set():
                others = f", and {len(running) - 1} more" if len(running) > 1 else ""
                yield Text(f"Running for {_clock(seconds)}: {title}{others}", overflow="fold")

    def _running(self) -> list[tuple[float, str]]:
        """The seconds so far, and the title, of each run in flight."""
        now, running = self.get_time(), []
        for pack, titles in self._titles.items():
            if self._ended[pack] < len(titles) and pack.started:
                ended = self._ended[pack] = len(pack.outcomes())
                if ended < len(titles):
                    since = self._since.setdefault((pack, ended), now)
                    running.append((now - since, titles[ended]))
        return running


def _clock(seconds: float) -> timedelta:
    return timedelta(seconds=int(seconds))
