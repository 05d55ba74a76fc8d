import csv
import gzip
import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from reseed.cache import Cache
from reseed.data import load
from reseed.data.readers import DataFile, Options, records
from reseed.errors import ReseedError

CLEAN = "id,label,mass,depth\n007,Süd,1.5,-2\n008,None,0.25,30\n010,Süd,4,1e3\n"
VALUES = [[1.5, -2], [0.25, 30], [4, 1000]]
SAVED = {
    "tabs": CLEAN.replace(",", "\t"),
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "tabs and decimal commas": CLEAN.replace(",", "\t").replace(".", ","),
    "quoted decimal commas": CLEAN.replace("1.5", '"1,5"').replace("0.25", '"0,25"'),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "windows": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "old mac": CLEAN.replace("\n", "\r"),
    "title": "Cores, 2024\n\nExported,today\n" + CLEAN,
    "padded title": "Cores,,,\n,,,\n" + CLEAN,
    "comment": "# a, b, c, d\n" + CLEAN,
    "sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "empty rows": CLEAN.replace("\n", "\n,,,\n \n"),
    "empty columns": "," + CLEAN.replace(",", ",,").replace("\n", ",\n,"),
    "comma after each sample": CLEAN.replace("\n", ",\n").replace("depth,", "depth"),
    "comma after the header": CLEAN.replace("depth", "depth,"),
    "spaces": CLEAN.replace(",", " ,\N{NO-BREAK SPACE}"),
    "letter case": CLEAN.replace("id,label", "ID,Label"),
    "minus sign": CLEAN.replace("-", "\N{MINUS SIGN}"),
    "no final newline": CLEAN.rstrip(),
    "total": CLEAN + "Total,,5.75,1028\n",
    "footnote": CLEAN + "Source: survey,,,\n",
    "spaces between cells": CLEAN.replace(",", "   "),
    "R": '"label" \t"mass"\t"depth"\n' + CLEAN.replace(",", "\t").split("\n", 1)[1],
}


def test_clean_file(read):
    data = read(CLEAN, "cores [v1.2], é.csv")
    assert data.name == "cores [v1.2], é"
    assert data.X.tolist() == VALUES
    assert data.ids.tolist() == ["007", "008", "010"]
    assert data.features.tolist() == ["mass", "depth"]
    assert (data.labels.tolist(), data.classes) == ([0, 1, 0], ("Süd", "None"))
    assert data.notes[:2] == (
        "Ids come from the column 'id'.",
        "Labels come from the column 'label'.",
    )
    assert not data.synthetic


@pytest.mark.parametrize("way", SAVED)
def test_every_way_of_saving_gives_the_same_data(read, way):
    assert read(SAVED[way]).fingerprint == read(CLEAN).fingerprint


def test_gzip(read):
    data = read(gzip.compress(CLEAN.encode()), "cores.CSV.gz")
    assert (data.name, data.X.tolist()) == ("cores", VALUES)


def test_classes_stay_as_typed(read):
    classes = ("CD4+ T", "CD4- T", "B (naive)", "a//b", "None", "=1+1", "<b>x</b>", "1", "1.0")
    data = read("x,label\n" + "".join(f"0.{i},{name}\n" for i, name in enumerate((*classes, ""))))
    assert data.classes == classes
    assert data.labels.tolist() == [*range(9), -1]
    assert "Samples with no label: 1 of 10." in data.notes


@pytest.mark.parametrize(
    "name", ["", "Unnamed: 0", "index", "class", "Target", "id", "SampleID", "Entrez_Gene_Id"]
)
def test_numeric_annotations_are_never_features(read, name):
    data = read(f"x,y,{name}\n1.5,0,3\n2.5,1,9\n")
    assert data.features.tolist() == ["x", "y"]
    assert repr(name or "column 3") in " ".join(data.notes)


def test_measurements_with_suggestive_names_are_features(read):
    assert read("y,IDS,NO,acid\n1,2,3,4\n5,6,7,8\n").X.shape == (2, 4)


@pytest.mark.parametrize("ids", [["007", "12"], [str(i) for i in range(10)], ["ant", "bee"]])
def test_first_column_gives_ids_whatever_its_name(read, ids):
    data = read("X,mass\n" + "".join(f"{name},0.5\n" for name in ids))
    assert (data.ids.tolist(), data.features.tolist()) == (ids, ["mass"])


def test_chosen_label_column(read):
    data = read("a,2020,label,remark\n1,5,3,x\n2,6,4,y\n", label=2020)
    assert (data.classes, data.features.tolist()) == (("5", "6"), ["a"])
    assert "Columns that look like ids or labels are left out: 'label'." in data.notes
    assert "Columns that hold text are left out: 'remark'." in data.notes


@pytest.mark.parametrize(
    ("content", "features"),
    [
        ("5,3\n4,9\n", ["column 1", "column 2"]),
        ("5,3,iris\n4,9,iris\n", ["column 1", "column 2"]),
        ("0,1\n5,3\n4,9\n", ["0", "1"]),
        (",0,1\n0,5,3\n1,4,9\n", ["0", "1"]),
        ("id,2020,2021\na,5,3\nb,4,9\n", ["2020", "2021"]),
    ],
)
def test_numbers_in_the_first_row(read, content, features):
    data = read(content)
    assert (data.X.tolist(), data.features.tolist()) == ([[5, 3], [4, 9]], features)


@pytest.mark.parametrize("missing", ["", "NA", " n/a ", "NaN", "#N/A", "NULL", "?"])
def test_missing_cell_gets_the_median(read, missing):
    data = read(f"a,b\n1,1\n2,{missing}\n3,2\n4,9\n")
    assert data.X[:, 1].tolist() == [1, 2, 2, 9]
    assert "median: 1 of 8, in 'b'" in data.notes[-1]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("a,b\n", "header but no data"),
        ("a,b\n1,2\n", "at least 2 samples"),
        (bytes(range(256)), "text.*Save it again"),
        ("a,b\nx,y\nz,w\n", "None of its columns"),
        (CLEAN[:-7], "Line 4 has 2 cells, but the table has 4"),
        ('a,b\n1,x\n2,"y\n3,z\n', "quote on line 3"),
        ("a,b\n1,2,5\n1,3,5\n", "header has 2 cells, but its rows have 3"),
        ("a,b\n1,2\n\n3,low\n", "Row 4 has 'low' in the numeric column 'b'"),
        ("a,b\n1,2 kg\n3,4 kg\n", "Row 2 has '2 kg' in the numeric column 'b'"),
        ("a;b\n1,5;2\n2,5;1.200\n", "Row 3 has '1.200'"),
        ("a\tb\n1,200\t2\n2,500\t3\n", "could mark decimals or thousands"),
        ("id,b\ns1,2\ns2,-Inf\n", "Feature 'b' of sample 's2' is -inf"),
        ("country,2020,2021\nPeru,1,2\nChad,3,4\n", "could be the header or a sample"),
        ("400,410,420,430\n5,2,3,1\n3,4,1,1\n", "could be the header or a sample"),
        ("label,label,a\nx,y,1\nx,y,2\n", "2 columns called 'label'"),
    ],
)
def test_mistakes_are_named(read, content, message):
    with pytest.raises(ReseedError, match=message):
        read(content)


def test_truncated_gzip(read):
    with pytest.raises(ReseedError, match="cut short"):
        read(gzip.compress(CLEAN.encode())[:-12], "table.csv.gz")


def test_wrong_label_gets_near_matches(read):
    with pytest.raises(ReseedError, match=r"no column 'lable'.*Did you mean 'label'"):
        read(CLEAN, label="lable")


@pytest.mark.parametrize("row", [0, 149])
def test_stray_word_in_any_block(read, monkeypatch, row):
    monkeypatch.setattr(records, "BLOCK_CELLS", 2)
    with pytest.raises(ReseedError, match=f"Row {row + 2} has 'oops'"):
        read("a,b\n" + "1,2\n" * row + "1,oops\n" + "1,2\n" * (149 - row))


NAMES = st.text("ab ,;\t\"'\né", min_size=1).map(lambda name: f"<{name}>")
NUMBERS = st.floats(allow_nan=False, allow_infinity=False)


@given(
    rows=st.lists(st.tuples(NAMES, NUMBERS, NAMES, NUMBERS), min_size=3, max_size=12),
    delimiter=st.sampled_from(",;\t|"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL, csv.QUOTE_NONNUMERIC]),
    block_cells=st.integers(1, 30),
)
def test_what_csv_writes_is_read_back(tmp_path_factory, rows, delimiter, quoting, block_cells):
    rows = [("s", 0.5, "t", 2.0), *rows]
    file = io.StringIO()
    writer = csv.writer(file, delimiter=delimiter, quoting=quoting)
    writer.writerows([("id", "a", "label", "b"), *rows])
    path = tmp_path_factory.getbasetemp() / "written.csv"
    path.write_bytes(file.getvalue().encode())
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(records, "BLOCK_CELLS", block_cells)
        table = DataFile(path).read(Options())
    ids, a, labels, b = zip(*rows, strict=True)
    assert (tuple(table.ids), tuple(table.labels)) == (ids, labels)
    np.testing.assert_array_equal(table.values.T, [a, b])


def test_words_for_a_missing_label_are_no_class_unless_asked_for(tmp_path):
    labels = ["A", "NA", "NaN", "#N/A", "[Not Available]", "None", "-", "Na"]
    rows = "".join(f"s{i},{label},{i}\n" for i, label in enumerate(labels))
    (tmp_path / "data.csv").write_text(f"id,label,mass\n{rows}")
    settings, cache = {"path": tmp_path / "data.csv"}, Cache(tmp_path / "cache")
    for own in (settings, settings | {"label_file": tmp_path / "data.csv"}):
        found = load(own, cache)
        assert found.classes == ("A", "None", "-", "Na")
        assert "Samples with no label: 4 of 8." in found.notes
    assert list(load(settings | {"keep_na_labels": True}, cache).classes) == labels
