"""`python -m benchmarks [PART ...]` prints a Markdown table."""

import argparse
import os
import platform
from concurrent.futures import ProcessPoolExecutor
from importlib import import_module

PARTS = [
    "sweeps.maps",
    "sweeps.from_cold",
    "sweeps.cost_per_run",
    "sweeps.workers",
    "sweeps.workers_warm",
    "fits.paper_shape",
    "fits.wide",
    "fits.large_and_tall",
    "library.methods",
    "library.metrics",
    "library.readers",
    "commands.at_each_size",
    "commands.many_runs",
    "protocol.paper",
    "reading.text",
    "networks.fits",
    "faults.kills",
    "gpu.maps",
]


def print_rows(part: str) -> None:
    module, _, function = part.partition(".")
    for row in getattr(import_module(f"benchmarks.{module}"), function)():
        print(row, flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; by default all")
    parts = parser.parse_args().parts or PARTS
    print(f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}\n")
    print("| work | reseed | peer | its time | ratio | note |\n" + "|---" * 6 + "|", flush=True)
    for part in parts:
        # A process each, or one part's memory would count in the peak of the next part's commands.
        with ProcessPoolExecutor(1) as process:
            process.submit(print_rows, part).result()
