"""One reader for each file format: a module with `read(file, options) -> Table`."""

from reseed.data.options import Options
from reseed.data.readers.file import DataFile

__all__ = ["DataFile", "Options"]
