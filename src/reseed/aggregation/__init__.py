"""From the runs in MLflow, and nothing else, to tidy tables."""

from reseed.aggregation.collect import collect
from reseed.aggregation.configuration import Configuration
from reseed.aggregation.study import Study, require_classes

__all__ = ["Configuration", "Study", "collect", "require_classes"]
