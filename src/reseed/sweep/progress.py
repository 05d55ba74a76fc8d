"""One progress bar for jobs that may run in other processes, or on other machines."""

import threading
from collections.abc import Iterable

from rich import progress
from rich.console import Console, RenderableType

from reseed.sweep.packs import Pack

SECONDS_BETWEEN_LINES = 60


class ProgressBar(progress.Progress):
    """Follows the outcomes that packs of these sizes write."""

    def __init__(self, sizes: dict[Pack, int], console: Console) -> None:
        self._sizes, self._ended = sizes, dict.fromkeys(sizes, 0)
        super().__init__(
            progress.BarColumn(),
            progress.MofNCompleteColumn(),
            "runs in",
            progress.TimeElapsedColumn(),
            progress.TimeRemainingColumn(),
            "left",
            console=console,
            refresh_per_second=2,
            speed_estimate_period=600,
        )
        self.add_task("runs", total=sum(sizes.values()))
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
        for pack, size in self._sizes.items():
            if self._ended[pack] < size:
                self._ended[pack] = len(pack.outcomes())
        for task in self.task_ids:
            self.update(task, completed=sum(self._ended.values()))
        return super().get_renderables()
