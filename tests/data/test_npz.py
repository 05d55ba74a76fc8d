import numpy as np
import pytest

from reseed.errors import ReseedError

X = np.array([[1, 2, 3], [4, 5, 7]])


def test_all_arrays(read_arrays):
    arrays = {"X": X.T.copy().T, "y": [b"b", b"a"], "ids": ["007", "8"], "features": list("pqr")}
    data = read_arrays(arrays)
    assert data.X.tolist() == X.tolist()
    assert data.X.flags.c_contiguous
    assert (data.ids.tolist(), data.features.tolist()) == (["007", "8"], ["p", "q", "r"])
    assert (data.labels.tolist(), data.classes) == ([0, 1], ("b", "a"))


def test_matrix_alone(read_arrays):
    data = read_arrays({"X": X.astype(np.float32)})
    assert (data.labels, data.classes, data.ids.tolist()) == (None, (), ["1", "2"])
    assert data.X.dtype == np.float64


def test_chosen_labels_with_a_gap(read_arrays):
    data = read_arrays({"X": X, "y": [0, 1], "stage": [np.nan, 2.5]}, label="stage")
    assert (data.labels.tolist(), data.classes) == ([-1, 0], ("2.5",))
    assert "Arrays left out: 'y'." in data.notes


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ({"x": X}, "no array 'X'. Did you mean 'x'"),
        ({"X": X[0]}, r"shape \(3,\)"),
        ({"X": X * 1j}, "real numbers"),
        ({"X": X, "y": [1, 2, 3]}, "calls for 2 entries"),
        ({"X": X, "y": np.array(["a", None])}, "Python objects"),
        ({"X": np.ones((1001, 1)), "y": np.arange(1001)}, "1,001 classes"),
    ],
)
def test_mistakes_are_named(read_arrays, arrays, message):
    with pytest.raises(ReseedError, match=message):
        read_arrays(arrays)


@pytest.mark.parametrize("content", [b"", b"PK\x03\x04 and no more", b"a,b\n1,2\n"])
def test_not_an_archive(read, content):
    with pytest.raises(ReseedError, match="not a NumPy archive"):
        read(content, "table.npz")
