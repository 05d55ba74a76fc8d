"""Flow and mass cytometry: an event in each row, and channels under their markers' names."""

import io
import warnings
from collections import Counter

import numpy as np
from flowio import FlowData

from reseed.data.options import Options
from reseed.data.readers.file import DataFile, parsing
from reseed.data.readers.matrices import by_samples
from reseed.data.table import Table, listing
from reseed.data.variability import are_logged
from reseed.errors import ReseedError

SPILLOVER_KEYS = ("spillover", "spill")


def read(file: DataFile, options: Options) -> Table:
    with parsing("an FCS file"), file.open() as stream, warnings.catch_warnings(action="ignore"):
        # Some instruments count one byte too many, and some add a second data set.
        flow = FlowData(io.BytesIO(stream.read()), ignore_offset_error=True, nextdata_offset=0)
        table = Table.of_matrix(flow.as_array(), "Its events")
        channels = [name.strip() for name in flow.pnn_labels]
        spillover = _spillover(flow.text, channels)
    table.features = _names(channels, [name.strip() for name in flow.pns_labels])
    if spillover is None and options.compensate:
        raise ReseedError("It has no spillover matrix. Leave out data.compensate.")
    if spillover is not None and options.compensate is not False:
        _compensate(table, *spillover, is_asked=bool(options.compensate))
    return by_samples(table, options)


def _names(channels: list[str], markers: list[str]) -> np.ndarray:
    """A marker that two channels measure, as area and height, has the channel added."""
    uses = Counter(markers)
    return np.array(
        [
            channel if not marker else marker if uses[marker] == 1 else f"{marker} {channel}"
            for channel, marker in zip(channels, markers, strict=True)
        ]
    )


def _spillover(text: dict[str, str], channels: list[str]) -> tuple[list[int], np.ndarray] | None:
    """The channels and their matrix. Programs that compensate rename the channels, or drop it."""
    if not (stated := next(filter(None, map(text.get, SPILLOVER_KEYS)), "").strip()):
        return None
    count, *cells = (cell.strip() for cell in stated.split(","))
    names, numbers = cells[: (size := int(count))], cells[size:]
    if not size or len(numbers) != size**2 or not set(names) <= set(channels):
        return None
    return [*map(channels.index, names)], np.array(numbers, float).reshape(size, size)


def _compensate(table: Table, channels: list[int], spillover: np.ndarray, is_asked: bool) -> None:
    if np.array_equal(spillover, np.eye(len(channels))):
        return
    if not is_asked and are_logged(table.values[:, channels]):
        table.notes.append("Its values are transformed already, so they are not compensated.")
        return
    try:
        table.values[:, channels] = np.linalg.solve(spillover.T, table.values[:, channels].T).T
    except np.linalg.LinAlgError:
        raise ReseedError(
            "Its spillover matrix has no inverse. Mend it, or set data.compensate=false."
        ) from None
    table.notes.append(
        f"The file's spillover matrix compensates {listing(table.features[channels], 4)}. If that "
        "was done before, set data.compensate=false."
    )
