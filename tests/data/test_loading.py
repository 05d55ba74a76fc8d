import os
from pathlib import Path

import numpy as np
import pytest
from hydra import compose, initialize_config_dir
from sklearn.datasets import load_digits
from threadpoolctl import threadpool_limits

from reseed.data import builtin, load
from reseed.data.readers import DataFile
from reseed.data.settings import DEFAULTS
from reseed.errors import ReseedError

TABLE = "id,label,a\ns,x,1\nt,y,2\n"


@pytest.mark.parametrize("name", builtin.BUILTIN)
def test_each_config_declares_every_key(name):
    with initialize_config_dir(str(Path(__file__).parents[2] / "conf"), version_base=None):
        assert compose("config", [f"data={name}"]).data.keys() == DEFAULTS.keys()
        assert compose("config", [f"data={name}"]).data.builtin == name


def test_digits_are_real_and_imbalanced(cache):
    data, source = load({"scale": False}, cache), load_digits()
    rows = [int(name.removeprefix("image_")) - 1 for name in data.ids]
    np.testing.assert_array_equal(data.X, source.data[rows])
    assert [int(data.classes[code]) for code in data.labels] == source.target[rows].tolist()
    sizes = np.bincount(data.labels)
    assert (data.name, data.synthetic, sizes.max() / sizes.min()) == ("digits", False, 14)


def test_pancancer_sizes_and_threads():
    with threadpool_limits(1):
        one = builtin.pancancer(n_features=60)
    with threadpool_limits(2):
        two = builtin.pancancer(n_features=60)
    assert one.values.shape == (10_095, 60)
    assert one.values.tobytes() == two.values.tobytes()
    assert dict(zip(*np.unique_counts(one.labels), strict=True)) == builtin.TISSUE_SIZES


def test_same_content_is_parsed_once(read, monkeypatch):
    first = read(TABLE)
    monkeypatch.setattr(DataFile, "read", lambda *_: pytest.fail("parsed again"))
    again = read(TABLE, "copy.csv")
    assert (again.name, again.fingerprint, again.notes) == ("copy", first.fingerprint, first.notes)
    assert isinstance(again.X.base, np.memmap)
    assert not again.X.flags.writeable


def test_edit_that_keeps_name_size_and_time_is_seen(read, tmp_path, cache):
    first, path = read(TABLE), tmp_path / "table.csv"
    before = path.stat()
    path.write_text(TABLE.replace("2", "3"))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    edited = load({"path": str(path), "scale": False}, cache)
    assert edited.X.tolist() == [[1], [3]]
    assert edited.matrix_key != first.matrix_key


def test_labels_change_the_fingerprint_and_preprocessing_both_keys(read):
    first, relabelled, logged = read(TABLE), read(TABLE.replace("y", "z")), read(TABLE, log=True)
    assert first.matrix_key == relabelled.matrix_key != logged.matrix_key
    assert len({first.fingerprint, relabelled.fingerprint, logged.fingerprint}) == 3


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"builtin": "iris"}, "Choose digits, pancancer"),
        ({"scaled": True}, "Did you mean 'scale'"),
        ({"log": "yes"}, "data.log must be true or false, not 'yes'"),
        ({"path": ["a", "b"]}, "data.path must be one name"),
        ({"label": "kind"}, "Add data.path"),
        ({"path": "tabel.csv"}, "There is no file .*Did you mean 'table.csv'"),
        ({"path": "empty"}, "is an empty folder"),
        ({"path": "table.doc"}, "not text.*one of the endings .csv"),
    ],
)
def test_wrong_settings(settings, message, cache, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("table.csv").touch()
    Path("table.doc").write_bytes(bytes(range(256)))
    Path("empty").mkdir()
    with pytest.raises(ReseedError, match=message):
        load(settings, cache)
