"""One progress bar for jobs that may run in other processes, or on other machines."""

import threading
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from omegaconf import DictConfig
from rich import progress
from rich.console import Console, RenderableType

from reseed.errors import ReseedError

SECONDS_BETWEEN_LINES = 60


@dataclass(frozen=True)
class Counted:
    """A job that adds a byte to a shared file when it ends, and returns its error, if any.

    Hydra would raise only the first job's error, and lose the others.
    """

    task: Callable[[DictConfig], None]
    tally: Path

    def __call__(self, config: DictConfig) -> str | None:
        try:
            self.task(config)
        except ReseedError as error:
            return str(error)
        except Exception as error:
            return f"{type(error).__name__}: {error}"
        finally:
            with self.tally.open("ab") as file:
                file.write(b".")
        return None


class ProgressBar(progress.Progress):
    """Follows the size of the file that `Counted` jobs write."""

    def __init__(self, tally: Path, total: int, console: Console) -> None:
        self._tally = tally
        tally.write_bytes(b"")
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
        self.add_task("runs", total=total)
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
        for task in self.task_ids:
            self.update(task, completed=self._tally.stat().st_size)
        return super().get_renderables()
