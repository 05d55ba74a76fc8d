"""Files and built-in sets, read and preprocessed into one `Dataset`."""

from reseed.data.dataset import Dataset
from reseed.data.loading import load, reload

__all__ = ["Dataset", "load", "reload"]
