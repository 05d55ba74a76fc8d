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
        from reseed.sweep.sweeper import Sweep

        self._sweep = Sweep(hydra_context, task_function, config)

    def sweep(self, arguments: list[str]) -> None:
        self._sweep.run(arguments)
