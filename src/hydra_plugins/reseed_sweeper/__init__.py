"""reseed's sweeper, where Hydra looks for plugins.

Every Hydra application imports this module, so reseed itself is imported only on use.
"""

from typing import Any

from hydra.plugins.sweeper import Sweeper
from hydra.types import HydraContext, TaskFunction
from omegaconf import DictConfig


class ReseedSweeper(Sweeper):
    def __init__(self, params: DictConfig | None = None) -> None:
        """`params` need no keeping: `reseed run` has put them among the arguments."""

    def setup(
        self, *, hydra_context: HydraContext, task_function: TaskFunction, config: DictConfig
    ) -> None:
        self._context, self._task, self._config = hydra_context, task_function, config

    def sweep(self, arguments: list[str]) -> Any:
        """What `Sweep.run` returns, which Hydra hands back to `reseed run`."""
        from reseed.sweep.workers import started_early, within_cpu_quota

        with within_cpu_quota(), started_early(self._config.hydra.launcher):
            from reseed.sweep.sweeper import Sweep

            return Sweep(self._context, self._task, self._config).run(arguments)
