"""One small table, saved in every format."""

import bz2
import gzip
import lzma
import zipfile

import anndata
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from scipy import io, sparse

from reseed import memory
from reseed.cache import Cache
from reseed.data import load
from reseed.data.readers import DataFile
from reseed.errors import ReseedError

IDS, GENES = ["007", "a.2", "b.3", "b.4"], ["G1", "G2", "G3"]
LABELS = ["x", "x", "Süd", "y"]
X = np.array([[1.0, 0, 3], [0, 5, 6], [7, 0, 0], [2, 2, 9]])
FRAME = pd.DataFrame(X, IDS, GENES)
TIDY = FRAME.assign(kind=LABELS).rename_axis("id")
BODY = FRAME.T.to_csv(sep="\t", header=False)
DESCRIBED = "".join(line.replace("\t", "\tna\t", 1) for line in BODY.splitlines(True))


def tabs(*cells):
    return "\t".join(cells) + "\n"


GCT = "#1.2\n3\t4\n" + tabs("Name", "Description", *IDS) + DESCRIBED
GEO = (
    '!Series_title\t"A study"\n\n'
    + tabs("!Sample_characteristics_ch1", '"age: 3"', '"kind: x"', '"age: 4"', '"age: 5"')
    + tabs("!Sample_characteristics_ch1", '"kind: x"', '""', '"kind: Süd"', '"kind: y"')
    + "!series_matrix_table_begin\n"
    + tabs('"ID_REF"', *(f'"{name}"' for name in IDS))
    + BODY
    + "!series_matrix_table_end\n"
)


def text(content):
    return lambda path: path.write_text(content, "utf-8")


def zipped(path):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("table.csv", TIDY.to_csv())


def h5ad(matrix, **parts):
    cells = anndata.AnnData(matrix, TIDY[["kind"]], pd.DataFrame(index=GENES), **parts)
    return cells.copy().write_h5ad


def tenx(folder):
    folder.mkdir()
    io.mmwrite(folder / "matrix.mtx", sparse.coo_array(np.vstack([X.T, np.ones(4)])))
    (folder / "barcodes.tsv").write_text("\n".join(IDS))
    genes = [tabs("ENSG1", gene, "Gene Expression") for gene in GENES]
    features = "".join([*genes, tabs("CD3", "CD3", "Antibody Capture")])
    (folder / "features.tsv.gz").write_bytes(gzip.compress(features.encode()))


IN_FILE, BESIDE = {"label": "kind"}, {"label_file": "labels.csv"}
FORMATS = {
    "table.csv": (TIDY.to_csv, IN_FILE),
    "table.csv.bz2": (lambda p: p.write_bytes(bz2.compress(TIDY.to_csv().encode())), IN_FILE),
    "table.csv.xz": (lambda p: p.write_bytes(lzma.compress(TIDY.to_csv().encode())), IN_FILE),
    "table.csv.zip": (zipped, IN_FILE),
    "table.xlsx": (lambda path: TIDY.to_excel(path, startrow=2, startcol=1), IN_FILE),
    "table.parquet": (TIDY.to_parquet, IN_FILE),
    "unnamed index.parquet": (TIDY.rename_axis(None).to_parquet, IN_FILE),
    "table.npz": (lambda p: np.savez(p, X=X, ids=IDS, features=GENES, kind=LABELS), IN_FILE),
    "dense.h5ad": (h5ad(X), IN_FILE),
    "sparse.h5ad": (h5ad(sparse.csc_matrix(X)), IN_FILE),
    "layer.h5ad": (h5ad(X + 1, layers={"counts": X}), IN_FILE | {"layer": "counts"}),
    "10x": (tenx, BESIDE),
    "1.2.gct": (text(GCT), {"label_file": "labels.cls"}),
    "1.3.gct": (
        text(
            "#1.3\n3\t4\t1\t1\n"
            + tabs("id", "about", *IDS)
            + tabs("kind", "na", *LABELS)
            + DESCRIBED
        ),
        IN_FILE,
    ),
    "GSE1_series_matrix.txt": (text(GEO), IN_FILE),
    "cbioportal.txt": (
        text(tabs("Hugo_Symbol", "Entrez_Gene_Id", *IDS) + DESCRIBED.replace("na", "672")),
        BESIDE,
    ),
    "featureCounts.txt": (
        text("# Program\n" + tabs("Geneid", "Start", *IDS) + DESCRIBED.replace("na", "1;5")),
        BESIDE,
    ),
    "label row.tsv": (text(tabs("", *IDS) + tabs("kind", *LABELS) + BODY), IN_FILE),
    "write.table.txt": (
        text(" ".join(f'"{i}"' for i in IDS) + "\n" + BODY.replace("\t", " ")),
        BESIDE,
    ),
}


@pytest.fixture
def saved(tmp_path, cache, monkeypatch):
    monkeypatch.chdir(tmp_path)
    TIDY["kind"][::-1].to_csv("labels.csv")
    (tmp_path / "labels.cls").write_text("4 3 1\n# x Süd y\n0 0 1 2\n", "utf-8")

    def save_and_load(name, write, **settings):
        write(tmp_path / name)
        return load({"path": name, "scale": False, **settings}, cache)

    return save_and_load


def names(data):
    return [data.classes[code] if code >= 0 else None for code in data.labels]


@pytest.mark.parametrize("name", FORMATS)
def test_every_format_gives_the_same_data(saved, name):
    write, settings = FORMATS[name]
    data = saved(name, write, **settings)
    assert_array_equal(data.X, X)
    assert (data.ids.tolist(), data.features.tolist(), names(data)) == (IDS, GENES, LABELS)
    assert data.fingerprint == saved("clean.csv", TIDY.to_csv, **IN_FILE).fingerprint


@pytest.mark.parametrize("name", [name for name in FORMATS if name != "10x"])
@pytest.mark.parametrize(
    "damage",
    [lambda b: b"", lambda b: b[:20], lambda b: bytes(range(256)) * 9],
    ids=["empty", "cut short", "binary"],
)
def test_a_damaged_file_is_one_message(saved, name, damage):
    write, settings = FORMATS[name]

    def write_damaged(path):
        write(path)
        path.write_bytes(damage(path.read_bytes()))

    with pytest.raises(ReseedError, match=name) as caught:
        saved(name, write_damaged, **settings)
    assert "\n" not in str(caught.value)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.gct", GCT[: GCT.index("G3")], "promises 3 genes and 4 samples"),
        ("a.gct", GCT.replace("5.0", "five"), "Row 5 has 'five' in the numeric column 'a.2'"),
        ("a.txt", GEO[: GEO.index("G3")], "ends before !series_matrix_table_end"),
        ("a.txt", GEO.replace(BODY, ""), "supplementary file"),
    ],
)
def test_a_matrix_that_lacks_part_of_itself(saved, name, content, message):
    with pytest.raises(ReseedError, match=message):
        saved(name, text(content))


@pytest.mark.parametrize("name", ["table.xlsx", "table.parquet"])
def test_a_stray_word_is_named_in_typed_formats_too(saved, name):
    wordy = TIDY.astype(str).replace("5.0", "high")
    with pytest.raises(ReseedError, match="has 'high' in the numeric column 'G2'"):
        saved(name, wordy.to_excel if name.endswith("x") else wordy.to_parquet)


def test_unnamed_matrices_and_embeddings(saved):
    assert_array_equal(saved("a.npy", lambda path: np.save(path, X.T), transpose=True).X, X)
    assert_array_equal(saved("a.npz", lambda p: sparse.save_npz(p, sparse.csr_array(X))).X, X)
    embedded = saved("a.h5ad", h5ad(X, obsm={"X_pca": X[:, :2]}), layer="x_pca")
    assert embedded.features.tolist() == ["X_pca_1", "X_pca_2"]
    with pytest.raises(ReseedError, match="never loaded"):
        saved("b.npy", lambda path: np.save(path, X.astype(object)))


def test_a_workbook_with_several_sheets_needs_a_choice(saved):
    def write(path):
        with pd.ExcelWriter(path) as book:
            (FRAME + 1).to_excel(book, sheet_name="old")
            TIDY.to_excel(book, sheet_name="new")

    with pytest.raises(ReseedError, match="2 sheets: 'old', 'new'"):
        saved("a.xlsx", write)
    assert_array_equal(saved("a.xlsx", write, sheet="New").X, X)


@pytest.mark.parametrize("name", ["table.csv", "dense.h5ad", "GSE1_series_matrix.txt", "1.3.gct"])
def test_a_wrong_label_gets_the_near_matches(saved, name):
    with pytest.raises(ReseedError, match="Did you mean 'kind'"):
        saved(name, FORMATS[name][0], label="kinds")


@pytest.mark.parametrize(
    ("rows", "columns", "corner", "turned"),
    [
        (["a", "b", "c"], ["p", "q", "r"], "", False),
        (["a", "b", "c"], ["p", "q", "r"], "gene_id", True),
        (["a", "b", "c"], ["GSM1", "GSM2", "GSM3"], "", True),
        (["GSM1", "GSM2", "GSM3"], ["p", "q", "r"], "gene", False),
        (["ENSG00000001", "ENSG00000002", "ENSG00000003"], ["p", "q", "r"], "id", True),
        (["Actb", "Rpl13", "Col1a1"], ["p", "q", "r"], "", True),
        (["a", "b", "c"], ["ACTB", "RPL13", "COL1A1"], "", False),
        (["col1", "col2", "col3"], ["p", "q", "r"], "", False),
    ],
)
def test_which_way_round(saved, rows, columns, corner, turned):
    write = pd.DataFrame(X[:3], rows, columns).rename_axis(corner).to_csv
    assert saved("a.csv", write).ids.tolist() == (columns if turned else rows)
    assert saved("a.csv", write, transpose=not turned).ids.tolist() == (rows if turned else columns)


@pytest.mark.parametrize("turn", [False, True])
def test_labels_from_prefixes_also_settle_the_way_round(saved, turn):
    frame = FRAME.set_axis(["head.neck.1", "brain.391", "brain.2", "head.neck.7"])
    data = saved("a.csv", (frame.T if turn else frame).to_csv, label_prefix=True)
    assert names(data) == ["head.neck", "brain", "brain", "head.neck"]


@pytest.mark.parametrize(
    "content",
    [
        "b.4,y\n007,x\nghost,z\nb.3,\n",
        "#Patient\tSample\tType\nPATIENT\tSAMPLE\tlabel\np\tghost\tz\np\tb.4\ty\np\t007\tx\n",
        "Cohort 3\n\nkind;who\ny;b.4\nx;007\nz;ghost\n",
        '"kind"\n"b.4" "y"\n"007" "x"\n"ghost" "z"\n',
    ],
)
def test_a_label_file_is_joined_on_ids_and_names_the_misses(saved, tmp_path, content):
    (tmp_path / "more.txt").write_text(content)
    data = saved("a.csv", FRAME.to_csv, label_file="more.txt")
    assert names(data) == ["x", None, None, "y"]
    assert "are not in more.txt: 'a.2'" in " ".join(data.notes)
    assert "not in the data: 'ghost'" in " ".join(data.notes)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id,kind\n7,x\n", "No cell of more.csv is one of the data's sample ids"),
        ("id,kind\n007,x\n007,y\n", "two labels, 'x' and 'y'"),
        ("id,kind,age\n007,x,3\n", "Set data.label to the column"),
    ],
)
def test_a_label_file_that_does_not_settle_the_labels(saved, tmp_path, content, message):
    (tmp_path / "more.csv").write_text(content)
    with pytest.raises(ReseedError, match=message):
        saved("a.csv", FRAME.to_csv, label_file="more.csv")


def test_text_is_parsed_once_for_all_preprocessing(saved, monkeypatch):
    saved("a.csv", TIDY.to_csv)
    monkeypatch.setattr(DataFile, "read", None)
    assert_array_equal(saved("a.csv", TIDY.to_csv, clip=[0, 5]).X, X.clip(0, 5))


@pytest.mark.parametrize("name", ["table.csv", "table.parquet", "table.npz", "sparse.h5ad", "10x"])
def test_a_matrix_beyond_memory_is_refused_with_its_size(saved, name, monkeypatch):
    monkeypatch.setattr(memory, "total_memory", lambda: 50)
    with pytest.raises(ReseedError, match=r"A matrix of \d x \d needs about"):
        saved(name, FORMATS[name][0])


words = st.text("abcxyz01.-é ", min_size=1, max_size=5).map(lambda word: f"w{word}w")


@given(
    st.lists(
        st.tuples(words, st.floats(-1e9, 1e9), st.floats(-1, 1)),
        min_size=2,
        max_size=9,
        unique_by=lambda r: r[0],
    ),
    st.sampled_from("\t,; "),
    st.randoms(),
)
def test_a_turned_table_with_a_shuffled_label_file_reads_back(
    tmp_path_factory, rows, delimiter, random
):
    folder = tmp_path_factory.mktemp("turned")
    ids = [row[0] for row in rows]
    frame = pd.DataFrame([row[1:] for row in rows], ids, ["G1", "G2"])
    frame.T.rename_axis("name").to_csv(folder / "a.txt", sep=delimiter)
    labels = pd.Series([f"{name}!" for name in ids], ids, name="kind").rename_axis("id")
    labels[random.sample(ids, len(ids))].to_csv(folder / "b.txt", sep=delimiter)
    settings = {"path": folder / "a.txt", "label_file": folder / "b.txt", "scale": False}
    data = load(settings, Cache(folder / "cache"))
    assert_array_equal(np.ldexp(data.X, -data.recipe.learned["exponent"]), frame)
    assert names(data) == labels.tolist()


@pytest.mark.parametrize(
    "content",
    ['"","id","kind"\n"1",3,"z"\n"2",1,"x"\n"3",2,"y"\n', "n,kind,sample\n1,z,3\n2,x,1\n3,y,2"],
)
def test_a_label_file_is_joined_on_its_id_column_not_its_row_numbers(saved, tmp_path, content):
    (tmp_path / "more.csv").write_text(content)
    data = saved("a.csv", text("id,f\n1,1.5\n2,4\n3,3\n"), label_file="more.csv", label="kind")
    assert names(data) == ["x", "y", "z"]


def test_rows_counted_from_zero_never_shift_the_labels(saved, tmp_path):
    (tmp_path / "more.csv").write_text("id,kind\n0,w\n1,x\n2,y\n3,z\n")
    counted = FRAME.reset_index(drop=True)
    assert names(saved("a.parquet", counted.to_parquet, label_file="more.csv")) == list("wxyz")
    with pytest.raises(ReseedError, match="could shift the labels"):
        saved("a.csv", text(counted.to_csv(index=False)), label_file="more.csv")


@pytest.mark.parametrize("column", ["stage", "grade"])
def test_labels_from_a_second_file_are_not_also_a_feature(saved, column):
    frame = pd.DataFrame({"a": np.arange(30) / 7, column: np.arange(30) % 3}).rename_axis("id")
    frame[column].rename("stage").to_csv("more.csv")
    data = saved("a.csv", frame.to_csv, label_file="more.csv", label="stage")
    assert data.features.tolist() == ["a"]


@pytest.mark.parametrize(
    "content",
    [
        ",,A,B\n,ACTB,1,2\n,TP53,3,4\n,MYC,5,7\n",
        "gene,start_position,A,B,AveExpr\nACTB,9,1,2,1.5\nTP53,8,3,4,3.5\nMYC,7,5,7,6\n",
        "gene,A,B\nage,50,61\nACTB,1,2\nTP53,3,4\nMYC,5,7\n__no_feature,900,800\n",
    ],
)
def test_what_surrounds_a_table_of_genes_is_no_part_of_it(saved, content):
    data = saved("a.csv", text(content))
    assert (data.ids.tolist(), data.features.tolist()) == (["A", "B"], ["ACTB", "TP53", "MYC"])


def test_other_traps_of_plain_tables(saved):
    assert saved("a.csv", text("5.1,?,1.4\n4,2,1\n3,3,2\n6,1,1\n")).X.shape == (4, 3)
    twice_saved = '"","X","a"\n' + "".join(f'"{i}",{3 * i},0.{i}\n' for i in range(1, 12))
    assert saved("a.csv", text(twice_saved)).features.tolist() == ["a"]
    with pytest.raises(ReseedError, match="label to its first cell"):
        saved("a.csv", text("gene,A,B,C\nG1,1,2,3\nkind,x,y,x\nG2,2,3,4\n"))
    turned = TIDY.assign(kind=[1, 1, 2, 2]).T
    with pytest.raises(ReseedError, match="labels must be a column"):
        saved("a.parquet", turned.to_parquet, label="kind", transpose=True)
