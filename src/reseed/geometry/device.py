"""Where matrix products run. They are written once, with operators that both array types have."""

import math
import shutil
import time
from collections.abc import Callable, Sequence
from functools import cache
from importlib.util import find_spec
from typing import Any, TypeVar

import numpy as np
from numba import njit
from scipy import sparse

from reseed.errors import Halt, ReseedError
from reseed.parallel import map_among_threads, split_among_threads

Array = Any  # a NumPy array or a PyTorch tensor
Rows = slice | np.ndarray
Result = TypeVar("Result")

NAMES = ("auto", "cpu", "cuda", "torch")
WORTH_A_GPU = 5 * 10**7  # cells; a smaller matrix is done before PyTorch has started
LEAST_SPEEDUP = 3
RESIDENT_SHARE = 0.4  # of the card's free memory, which the matrix may take whole
BYTES_PER_CELL = 200  # for a piece, its products and their temporaries


class Device:
    """NumPy, on the CPU's cores."""

    speedup = 1.0  # of its float64 matrix products over the CPU's
    piece_cells = 2**17  # what a core's cache holds
    tile_cells = 2**24  # for work that reads each piece many times

    out_of_memory: tuple[type[Exception], ...] = ()

    def __reduce__(self) -> str | tuple[Any, ...]:
        return "CPU"

    def put(self, array: Any) -> Array:
        return array

    def get(self, array: Array) -> np.ndarray:
        return array

    def keep(self, X: np.ndarray) -> Array:
        """The matrix, where `centred_rows` reads it fastest."""
        return X

    def centred_rows(
        self, X: Array, rows: Rows, mean: Array, dtype: type, spent: Array = None
    ) -> Array:
        """`spent` is an earlier result that may be written over: fresh memory is slow to touch."""
        index = np.arange(*rows.indices(len(X))) if isinstance(rows, slice) else rows
        shape = len(index), X.shape[1]
        centred = spent if spent is not None and spent.shape == shape else np.empty(shape, dtype)
        split_among_threads(_centre, len(index), centred.size, X, index, mean, centred)
        return centred

    def map(self, function: Callable[[slice], Result], pieces: Sequence[slice]) -> list[Result]:
        return map_among_threads(function, pieces)


class TorchDevice(Device):
    """PyTorch, always in float64, so that no tensor core's rounding can change a partition."""

    def __init__(self, name: str, free_bytes: float | None = None) -> None:
        try:
            import torch
        except (ImportError, OSError) as error:
            raise Halt(
                f"This device needs PyTorch, which cannot be loaded ({error}). In reseed's folder, "
                "run `pip install '.[gpu]'`; or set device=cpu."
            ) from None
        if name == "cuda" and not torch.cuda.is_available():
            build = "finds no GPU" if torch.version.cuda else "was built without CUDA"
            raise Halt(
                f"device=cuda needs a GPU, and PyTorch {torch.__version__} {build}. Check that "
                "`nvidia-smi` works and that PyTorch is a CUDA build; or set device=cpu."
            )
        self.torch, self.name, self._budget = torch, name, free_bytes
        self.out_of_memory = (torch.OutOfMemoryError,)
        self.piece_cells = self.tile_cells = int(min(self.free_bytes / BYTES_PER_CELL, 2**26))
        self.speedup = math.inf  # asked for by name, it takes all that it can

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.name, self._budget), {"speedup": self.speedup}

    @property
    def free_bytes(self) -> float:
        return self._budget or (self.torch.cuda.mem_get_info()[0] if self.name == "cuda" else 4e9)

    def put(self, array: Any) -> Array:
        if sparse.issparse(array):  # it is filled out only once it is there
            cells, dense = array.tocoo(), self.put(np.zeros(1)).new_zeros(array.shape)
            dense[tuple(self.put(axis.astype(np.int64)) for axis in cells.coords)] = self.put(
                cells.data
            )
            return dense
        return self.torch.from_numpy(np.require(array, requirements=["C", "W"])).to(self.name)

    def get(self, array: Array) -> np.ndarray:
        return array.cpu().numpy()

    def keep(self, X: np.ndarray) -> Array:
        if X.nbytes > RESIDENT_SHARE * self.free_bytes:
            return X
        kept, step = self.put(X[:1]).new_empty(X.shape), max(self.piece_cells // X.shape[1], 1)
        # In pieces, because `put` copies a read-only matrix before it sends it.
        for start in range(0, len(X), step):
            kept[start : start + step] = self.put(X[start : start + step])
        return kept

    def centred_rows(
        self, X: Array, rows: Rows, mean: Array, dtype: type, spent: Array = None
    ) -> Array:
        if isinstance(X, np.ndarray):
            return self.put(X[rows]) - mean
        return X[rows if isinstance(rows, slice) else self.put(rows.astype(np.int64))] - mean

    def map(self, function: Callable[[slice], Result], pieces: Sequence[slice]) -> list[Result]:
        return list(map(function, pieces))


CPU = Device()


def choose_device(wanted: str | Device, cells: int) -> Device:
    """For a matrix of so many cells. `torch` is the GPU's path on PyTorch's CPU tensors."""
    if isinstance(wanted, Device):
        return wanted
    require_device_name(wanted)
    if wanted in ("cuda", "torch"):
        return TorchDevice("cuda" if wanted == "cuda" else "cpu")
    return _fastest() if wanted == "auto" and cells >= WORTH_A_GPU else CPU


def require_device_name(name: object) -> None:
    if name not in NAMES:
        raise ReseedError(f"device={name} is not a device. Use auto, cpu or cuda.")


@cache
def _fastest() -> Device:
    """By a trial, because many cards are slower in float64 than a CPU is."""
    if not (shutil.which("nvidia-smi") and find_spec("torch")):
        return CPU
    try:
        gpu = TorchDevice("cuda")
        gpu.speedup = _seconds(CPU) / _seconds(gpu)
    except (ReseedError, RuntimeError):  # no card, or one that is full
        return CPU
    return gpu if gpu.speedup >= LEAST_SPEEDUP else CPU


def _seconds(device: Device) -> float:
    matrix, times = device.put(np.ones((2048, 2048))), []
    for _ in range(2):  # the first loads the library
        start = time.perf_counter()
        device.get((matrix @ matrix)[0])
        times.append(time.perf_counter() - start)
    return min(times)


@njit(cache=True, nogil=True)
def _centre(
    part: slice, X: np.ndarray, index: np.ndarray, mean: np.ndarray, centred: np.ndarray
) -> None:
    for i in range(part.start, part.stop):
        source, target = X[index[i]], centred[i]
        for f in range(len(mean)):
            target[f] = source[f] - mean[f]
