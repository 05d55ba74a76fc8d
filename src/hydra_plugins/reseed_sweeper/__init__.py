"""reseed's sweeper, where Hydra looks for plugins.

Every Hydra application imports this module, so reseed itself is imported only on use.
"""

from hydra.plugins.sweeper import Sweeper
from hydra.types import HydraContext, TaskFunction
from omegaconf import DictConfig


class ReseedSweeper(Sweeper):
    def setup(
        self, *, hydra_context: HydraContext, task_function: TaskFunction, config: DictConfig
    ) -> None:
        self._context, self._task, self._config = hydra_context, task_function, config

    def sweep(self, arguments: list[str]) -> None:
        from reseed.sweep.workers import started_early

        with started_early(self._config.hydra.launcher):
            from reseed.sweep.sweeper import Sweep

            Sweep(self._context, self._task, self._config).run(arguments)
