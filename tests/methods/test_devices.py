"""The GPU's path against NumPy's: on PyTorch's CPU tensors always, and on a GPU if there is one."""

import pickle
import sys

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose, assert_array_equal
from samples import blobs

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


@pytest.mark.parametrize(
    ("seconds", "cells", "used"), [(0.1, 1e8, True), (0.5, 1e8, False), (0.1, 1e4, False)]
)
def test_auto_takes_a_gpu_only_where_it_is_faster(seconds, cells, used, monkeypatch):
    card = device.TorchDevice("cpu")
    monkeypatch.setattr(device.shutil, "which", lambda _: "found")
    monkeypatch.setattr(device, "TorchDevice", lambda _: card)
    monkeypatch.setattr(device, "_seconds", lambda own: seconds if own is card else 1)
    monkeypatch.setattr(device, "_fastest", device._fastest.__wrapped__)
    assert device.choose_device("auto", cells) is (card if used else device.CPU)
