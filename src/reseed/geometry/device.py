"""Where matrix products run. They are written once, with operators that both array types have."""

import logging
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

log = logging.getLogger(__name__)


class Device:
    """NumPy, on the CPU's cores."""

    speedup = 1.0  # of its float64 matrix products over the CPU's
    piece_cells = 2**17  # what a core's cache holds
    tile_cells = 2**24  # for work that reads each piece many times

    is_given_up = False

    def __reduce__(self) -> str | tuple[Any, ...]:
        return "CPU"

    def attempt(self, work: Callable[["Device"], Result]) -> Result:
        """`work(self)`, and `work(CPU)` if this is a card that `auto` chose and it fails.

        The card is then given up, and every geometry that was on it moves to the CPU.
        """
        return work(self)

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

    is_automatic = False  # chosen by `auto`, and not by name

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
        free = self.attempt(lambda _: self.free_bytes)
        self.piece_cells = self.tile_cells = int(min(free / BYTES_PER_CELL, 2**26))
        self.speedup = math.inf  # asked for by name, it takes all that it can

    def __reduce__(self) -> tuple[Any, ...]:
        return (_fastest, ()) if self.is_automatic else (type(self), (self.name, self._budget))

    @property
    def free_bytes(self) -> float:
        if self._budget or self.name != "cuda":
            return self._budget or 4e9
        cuda = self.torch.cuda  # to the driver, what PyTorch keeps for its next tensors is in use
        return cuda.mem_get_info()[0] + cuda.memory_reserved() - cuda.memory_allocated()

    def attempt(self, work: Callable[[Device], Result]) -> Result:
        if self.is_given_up:
            return work(CPU)
        try:
            return work(self)
        except ReseedError:
            raise
        except Exception as error:
            if not self.is_automatic:
                self._halt_if_at_fault(error)
                raise
            problem = _first_line(error)  # the error itself would keep the card's tensors alive
        self.is_given_up = True
        try:
            result = work(CPU)
        except Exception:
            self.is_given_up = False  # the fault was not the card's
            raise
        log.warning("The GPU failed (%s), so the CPU has taken over.", problem)
        return result

    def _halt_if_at_fault(self, error: Exception) -> None:
        if isinstance(error, self.torch.OutOfMemoryError):
            raise Halt(
                "The GPU ran out of memory. Stop what else uses it, use fewer workers, or set "
                "device=cpu."
            ) from None
        if isinstance(error, RuntimeError) and "CUDA" in str(error):
            raise Halt(
                f"The GPU failed ({_first_line(error)}). Check it with `nvidia-smi`, or set "
                "device=cpu."
            ) from None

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
    device = _fastest() if wanted == "auto" and cells >= WORTH_A_GPU else CPU
    return CPU if device.is_given_up else device


def require_device_name(name: object) -> None:
    if name not in NAMES:
        raise ReseedError(f"device={name} is not a device. Use auto, cpu or cuda.")


@cache
def _fastest() -> Device:
    """By a trial: a card may not work with this PyTorch, and many are slow in float64."""
    if not (shutil.which("nvidia-smi") and find_spec("torch")):
        return CPU
    try:
        gpu = TorchDevice("cuda")
        np.testing.assert_allclose(_small_case(gpu), _small_case(CPU), rtol=0, atol=1e-9)
        gpu.speedup = _seconds(CPU) / _seconds(gpu)
    except Exception as error:
        log.info("The GPU failed its trial (%s), and is not used.", _first_line(error))
        return CPU
    gpu.is_automatic = True
    return gpu if gpu.speedup >= LEAST_SPEEDUP else CPU


def _small_case(device: Device) -> np.ndarray:
    """Each kind of step that fits take on a device, from centring to the nearest prototypes."""
    X, chosen = np.random.default_rng(0).normal(100, size=(300, 40)), np.arange(0, 300, 25)
    kept, mean = device.keep(X), device.put(X.mean(axis=0))
    rows = device.centred_rows(kept, slice(None), mean, np.float64)
    prototypes = device.centred_rows(kept, chosen, mean, np.float64)
    scores = (prototypes * prototypes).sum(1)[:, None] - 2 * (prototypes @ rows.T)
    best = scores.argmin(0)
    lowest = scores[best, device.put(np.arange(len(X)))]
    members = sparse.csr_array(np.eye(len(chosen))[device.get(best)].T)
    results = scores, best, lowest, device.put(members) @ rows
    return np.concatenate([device.get(result).ravel() for result in results])


def _seconds(device: Device) -> float:
    matrix, times = device.put(np.ones((2048, 2048))), []
    for _ in range(2):  # the first loads the library
        start = time.perf_counter()
        device.get((matrix @ matrix)[0])
        times.append(time.perf_counter() - start)
    return min(times)


def _first_line(error: Exception) -> str:
    return f"{type(error).__name__}: {str(error).strip()}".splitlines()[0]


@njit(cache=True, nogil=True)
def _centre(
    part: slice, X: np.ndarray, index: np.ndarray, mean: np.ndarray, centred: np.ndarray
) -> None:
    for i in range(part.start, part.stop):
        source, target = X[index[i]], centred[i]
        for f in range(len(mean)):
            target[f] = source[f] - mean[f]
