"""One NumPy array."""

from typing import IO

import numpy as np
from numpy.lib import format as npy

from reseed.data.options import Options
from reseed.data.readers.file import DataFile, parsing
from reseed.data.readers.matrices import by_samples
from reseed.data.table import Table, require_room
from reseed.errors import ReseedError


def read(file: DataFile, options: Options) -> Table:
    if options.label is not None:
        raise ReseedError("It holds no labels. Give data.label_file, or save an .npz with a `y`.")
    with file.open() as stream:
        table = Table.of_matrix(read_array(stream, "The array"), "The array")
    return by_samples(table, options)


def read_array(stream: IO[bytes], what: str) -> np.ndarray:
    """Its header is checked first, so that too large an array is refused before it is read."""
    with parsing("a NumPy array"):
        old = npy.read_magic(stream) == (1, 0)
        shape, _, dtype = (npy.read_array_header_1_0 if old else npy.read_array_header_2_0)(stream)
        if dtype.hasobject:
            raise ReseedError(
                f"{what} holds Python objects, which are never loaded because they can run code. "
                "Save text as array.astype(str), numbers as array.astype(float)."
            )
        require_room(shape, max(dtype.itemsize, 4))
        stream.seek(0)
        return npy.read_array(stream, allow_pickle=False)
