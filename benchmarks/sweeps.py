"""Whole commands, from a cold cache, with Hydra and MLflow included."""

from collections.abc import Iterator

from benchmarks import inputs, peers
from benchmarks.measure import Row, empty_folder, reseed


def maps() -> Iterator[Row]:
    command = "run -m data=pancancer method=som grid=5,10,15,20,25 seed=range(1000,1025)"
    with empty_folder() as folder:
        usage = reseed(folder, command)
    theirs = 25 * sum(peers.minisom_map(inputs.paper_sized(), side) for side in (5, 10, 15, 20, 25))
    note = f"{usage.gigabytes:.2f} GB; {peers.SCALED}"
    yield Row("The 125-map command", usage.seconds, "MiniSom", theirs, note)
