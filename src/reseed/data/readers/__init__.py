"""One reader for each file format: a module with `read(file, options) -> Table`."""

from reseed.data.readers.file import DataFile, Options

__all__ = ["DataFile", "Options"]
