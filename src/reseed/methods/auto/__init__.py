"""One clustering, with no number of clusters to set."""

from reseed.methods.auto.estimator import AutoCluster

__all__ = ["AutoCluster"]
