"""The GPU's path against NumPy's: on PyTorch's CPU tensors always, and on a GPU if there is one."""

import pickle
import sys
from functools import cache

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose, assert_array_equal
from samples import blobs
from sklearn.base import clone
from workspace import Workspace

import reseed
from reseed.errors import ReseedError
from reseed.geometry import Draw, Geometry, Subset, device

needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")
X = blobs(400, 150)[0].astype(np.float32)


@pytest.fixture(params=["cpu", pytest.param("cuda", marks=needs_gpu)])
def name(request):
    return request.param


class Apart(device.TorchDevice):
    """CPU tensors share memory with arrays. A card's do not."""

    def put(self, array):
        return super().put(array).clone()

    def get(self, array):
        return super().get(array).copy()


class NoMixing(torch.overrides.TorchFunctionMode):
    """And they would take an array as an operand, or pass for one, where a card's would fail."""

    def __torch_function__(self, function, types, arguments=(), options=None):
        assert function is not torch.Tensor.__array__
        assert not any(isinstance(argument, np.ndarray) for argument in arguments)
        return function(*arguments, **options or {})


@pytest.fixture(params=[1e9, 5e5], ids=["resident", "in pieces"])
def card(name, request):
    with NoMixing():
        yield Apart(name, request.param)


@pytest.mark.parametrize("gram", [True, False])
def test_the_geometry_is_the_same(card, gram):
    ours, theirs = Geometry(X, gram=gram, device=card), Geometry(X, gram=gram, device="cpu")
    for part in ("gram", "squared_norms", "principal_axes", "principal_scores"):
        assert_allclose(getattr(ours, part), getattr(theirs, part), atol=1e-9)
    assert_array_equal(ours.gram, ours.gram.T)
    assert_allclose(*(Subset(g, Draw(0.8, 0.8)).gram for g in (ours, theirs)), atol=1e-9)


@pytest.mark.parametrize("gram", [True, False])
@pytest.mark.parametrize(
    "model",
    [
        reseed.KMeans(12, n_init=2),
        reseed.SOM("4x3", steps=1000),
        reseed.BatchSOM("3x4", lattice="hexagonal", max_samples=300),
        reseed.BatchSOM(5, rounds=2),
        reseed.SuperSOM(3, grid=3, steps=300),
        reseed.GMM(3),
    ],
    ids=repr,
)
def test_every_fit_is_the_same(card, gram, model):
    expected = model.set_params(random_state=0).fit_predict(Geometry(X, gram=gram, device="cpu"))
    measurements, geometry = model.measurements(), Geometry(X, gram=gram, device=card)
    assert_array_equal(model.fit_predict(geometry), expected)
    assert model.measurements() == pytest.approx(measurements, rel=1e-9)
    assert_array_equal(model.predict(geometry), expected)


@pytest.mark.parametrize("model", [reseed.KMeans(5), reseed.SOM(3, steps=300), reseed.BatchSOM(3)])
def test_the_products_are_pytorchs_in_float64_and_fit_the_card(name, model, monkeypatch):
    card, factors, matmul = device.TorchDevice(name, free_bytes=5e5), [], torch.Tensor.__matmul__
    geometry = Geometry(X, gram=False, device=card)
    _ = geometry.principal_axes
    monkeypatch.setattr(torch.Tensor, "__matmul__", lambda *ab: factors.extend(ab) or matmul(*ab))
    model.fit(geometry)
    assert {factor.dtype for factor in factors} == {torch.float64}
    assert max(factor.nbytes for factor in factors) < card.free_bytes / 3 < X.nbytes


def test_a_device_survives_pickling():
    assert pickle.loads(pickle.dumps(device.CPU)) is device.CPU
    assert pickle.loads(pickle.dumps(device.TorchDevice("cpu", 5e5))).free_bytes == 5e5


def test_what_is_missing_is_named(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    with pytest.raises(ReseedError, match=r"needs a GPU, and PyTorch .* or set device=cpu"):
        Geometry(X, device="cuda")
    with pytest.raises(ReseedError, match="Use auto, cpu or cuda"):
        Geometry(X, device="gpu")
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(ReseedError, match=r"needs PyTorch.*\[gpu\]"):
        Geometry(X, device="cuda")


class Failing(device.TorchDevice):
    """A card that runs out of memory once it has been sent so many arrays."""

    room, error = np.inf, torch.OutOfMemoryError("CUDA out of memory")

    def put(self, array):
        self.room -= 1
        if self.room < 0:
            raise self.error
        return super().put(array)


@pytest.fixture
def found(monkeypatch):
    """The machine's only card, ten times as fast as its CPU."""
    card = Failing("cpu")
    monkeypatch.setattr(device.shutil, "which", lambda _: "found")
    monkeypatch.setattr(device, "TorchDevice", lambda _: card)
    monkeypatch.setattr(device, "_seconds", lambda own: 0.1 if own is card else 1)
    monkeypatch.setattr(device, "_fastest", cache(device._fastest.__wrapped__))
    monkeypatch.setattr(device, "WORTH_A_GPU", 500)
    return card


@pytest.mark.parametrize(
    ("seconds", "cells", "used"), [(0.1, 500, True), (0.5, 500, False), (0.1, 499, False)]
)
def test_auto_takes_a_gpu_only_where_it_is_faster(found, seconds, cells, used, monkeypatch):
    monkeypatch.setattr(device, "_seconds", lambda own: seconds if own is found else 1)
    assert device.choose_device("auto", cells) is (found if used else device.CPU)


@pytest.mark.parametrize(
    "get", [lambda a: a.float().double().numpy(), lambda a: a.numpy() * np.nan, lambda a: a.absent]
)
def test_auto_refuses_a_card_that_gets_a_small_case_wrong(found, get):
    found.get = get
    assert device.choose_device("auto", 500) is device.CPU


@pytest.mark.parametrize("gram", [True, False])
@pytest.mark.parametrize(
    "model", [reseed.KMeans(5), reseed.SOM(3, steps=300), reseed.BatchSOM(3)], ids=repr
)
def test_whenever_an_automatic_card_fails_the_cpu_gives_its_own_results(found, gram, model):
    def results(geometry):
        fitted = clone(model).set_params(random_state=np.random.RandomState(0)).fit(geometry)
        return fitted.labels_, fitted.cluster_centers_, fitted.predict(geometry), geometry.gram

    expected = results(Geometry(X, gram=gram, device="cpu"))
    whole, found.room = Geometry(X, gram=gram), 10**6
    results(whole)
    sent = 10**6 - found.room
    for room in {*range(0, sent, sent // 6 + 1), *range(sent - 9, sent)}:
        found.is_given_up, found.room = False, room
        geometry = Geometry(X, gram=gram)
        for ours, theirs in zip(results(geometry), expected, strict=True):
            assert_allclose(ours, theirs, atol=1e-9)
        assert geometry.device is whole.device is Geometry(X).device is device.CPU


def test_a_methods_own_error_does_not_cost_the_card(found, monkeypatch):
    geometry = Geometry(X)
    monkeypatch.setattr(reseed.KMeans, "_fit", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        reseed.KMeans(3).fit(geometry)
    assert geometry.device is found


@pytest.mark.parametrize("error", [Failing.error, RuntimeError("CUDA error: no kernel image")])
def test_a_card_that_was_asked_for_stops_with_a_message(found, error):
    found.room, found.error = 0, error
    with pytest.raises(ReseedError, match=r"The GPU .* or set device=cpu"):
        reseed.KMeans(3).fit(Geometry(X, device="cuda"))


def test_a_sweep_outlives_an_automatic_card(found, tmp_path, monkeypatch):
    monkeypatch.setenv("RESEED_CACHE_DIR", str(tmp_path / "cache"))
    work, sweep = Workspace(tmp_path), "run -m method=kmeans k=3 seed=0,1 data.path=cohort.csv"
    work.write_data()
    assert device.choose_device("auto", 500) is found
    found.room = 1
    work.call(sweep)
    assert found.room < 0
    assert work.statuses("cohort") == ["FINISHED"] * 2


def test_pytorchs_own_cache_counts_as_free(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "mem_get_info", lambda: (1e9, 8e9))
    monkeypatch.setattr(torch.cuda, "memory_reserved", lambda: 6e9)
    monkeypatch.setattr(torch.cuda, "memory_allocated", lambda: 2e9)
    assert device.TorchDevice("cuda").free_bytes == 5e9
