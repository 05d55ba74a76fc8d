import os
import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from reseed.cache import Cache, digest
from reseed.errors import ReseedError

ARRAY = np.arange(1000.0)


def compute():
    return {"a": ARRAY}


def is_cached(cache, key):
    misses = []
    assert_array_equal(cache.get(key, lambda: misses.append(key) or compute())["a"], ARRAY)
    return not misses


def test_an_entry_is_computed_once_and_memory_mapped(tmp_path):
    cache = Cache(tmp_path)
    assert [is_cached(cache, "key"), is_cached(cache, "key")] == [False, True]
    assert isinstance(cache.get("key", compute)["a"].base, np.memmap)


@pytest.mark.parametrize("name", ["a.npy", "checksums.json"])
@pytest.mark.parametrize(
    "damage",
    [lambda b: b"", lambda b: b[: len(b) // 2], lambda b: b[:-4] + b"0000", None],
    ids=["empty", "cut short", "changed", "missing"],
)
def test_a_damaged_entry_is_computed_again(tmp_path, name, damage):
    cache = Cache(tmp_path)
    cache.get("key", compute)
    file = tmp_path / "arrays" / "key" / name
    file.write_bytes(damage(file.read_bytes())) if damage else file.unlink()
    assert [is_cached(cache, "key"), is_cached(cache, "key")] == [False, True]


def test_the_longest_unused_entry_goes_first(tmp_path):
    cache = Cache(tmp_path, max_bytes=2.5 * ARRAY.nbytes)
    for age, key in enumerate("ab"):
        cache.get(key, compute)
        os.utime(tmp_path / "arrays" / key, (age, age))
    cache.get("a", compute)
    cache.get("c", compute)
    assert sorted(entry.name for entry in (tmp_path / "arrays").iterdir()) == ["a", "c"]


def test_an_entry_above_the_bound_is_used_but_not_kept(tmp_path):
    cache = Cache(tmp_path, max_bytes=100)
    assert [is_cached(cache, "key"), is_cached(cache, "key")] == [False, False]


def test_of_two_writers_one_computes(tmp_path):
    script = """
import time, numpy
from reseed.cache import Cache
def compute():
    print("computed"); time.sleep(0.5)
    return {"a": numpy.arange(4)}
print(Cache.from_environment().get("key", compute)["a"].sum())
"""
    env = os.environ | {"RESEED_CACHE_DIR": str(tmp_path)}
    command = [sys.executable, "-c", script]
    writers = [subprocess.Popen(command, env=env, stdout=subprocess.PIPE) for _ in range(2)]
    assert sorted(w.communicate()[0].split() for w in writers) == [[b"6"], [b"computed", b"6"]]


def test_digests_tell_shapes_and_types_apart():
    variants = [ARRAY, ARRAY.reshape(10, 100), ARRAY.view(np.int64), ARRAY + 1, "a", ["a"]]
    assert len({digest(variant) for variant in variants}) == len(variants)


def test_a_wrong_bound_is_named(monkeypatch):
    monkeypatch.setenv("RESEED_CACHE_GB", "lots")
    with pytest.raises(ReseedError, match="RESEED_CACHE_GB is 'lots'"):
        Cache.from_environment()
