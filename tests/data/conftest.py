import numpy as np
import pytest

from reseed.cache import Cache
from reseed.data import load


@pytest.fixture
def cache(tmp_path):
    return Cache(tmp_path / "cache")


@pytest.fixture
def read(tmp_path, cache):
    """Save text or bytes as a file and load it, unscaled unless asked."""

    def save_and_load(content, name="table.csv", **settings):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return load({"path": str(path), "scale": False, **settings}, cache)

    return save_and_load


@pytest.fixture
def read_arrays(tmp_path, cache):
    def save_and_load(arrays, **settings):
        np.savez(tmp_path / "arrays.npz", **arrays)
        return load({"path": str(tmp_path / "arrays.npz"), "scale": False, **settings}, cache)

    return save_and_load
