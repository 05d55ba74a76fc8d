"""The 125 maps on a GPU. It needs neither Hydra nor MLflow, and prints nothing without a GPU."""

from collections.abc import Iterator

import torch

from benchmarks import inputs, peers
from benchmarks.measure import Row, timed
from reseed import SOM, Geometry

SIDES = (5, 10, 15, 20, 25)


def maps() -> Iterator[Row]:
    if not torch.cuda.is_available():
        return
    X = inputs.paper_sized()

    def fits(device: str) -> None:
        geometry = Geometry(X, device=device)
        for side in SIDES:
            for seed in range(1000, 1025):
                SOM(side, random_state=seed).fit(geometry)

    SOM(5).fit(Geometry(X[:2000], device="cuda"))
    theirs = 25 * sum(peers.torch_map(X, side, "float32", "cuda") for side in SIDES)
    for device in ("cuda", "auto", "cpu"):
        work = f"125 maps, geometry included, `device={device}`"
        peer = f"PyTorch step by step on {torch.cuda.get_device_name()}"
        yield Row(work, timed(fits, device), peer, theirs, peers.SCALED)
