"""Formats that store a matrix apart from its names, and folders of files."""

import tracemalloc
from pathlib import Path

import anndata
import flowio
import h5py
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import zarr
from numpy.testing import assert_allclose, assert_array_equal
from scipy import io, sparse

from reseed import memory
from reseed.data import cleaning, load
from reseed.errors import ReseedError, Unclear

IDS, GENES, LABELS = ["007", "a.2", "b.3", "b.4"], ["G1", "G2", "G3"], ["x", "x", "Süd", "y"]
X = np.array([[1.0, 0, 3], [0, 5, 6], [7, 0, 0], [2, 2, 9]])
FROM_R = Path(__file__).parent / "r"


@pytest.fixture
def opened(tmp_path, cache, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda path, **settings: load({"path": path, "scale": False, **settings}, cache)


def cells(**parts):
    obs = pd.DataFrame({"kind": pd.Categorical(LABELS)}, IDS)
    return anndata.AnnData(sparse.csr_matrix(X), obs, pd.DataFrame(index=GENES), **parts)


def zipped_zarr(path):
    with zarr.storage.ZipStore(path, mode="w") as store:
        anndata.io.write_elem(zarr.open_group(store, mode="w"), "/", cells())


def encoded(names):
    return np.char.encode(names, "utf-8")


def loom(path):
    with h5py.File(path, "w") as file:
        file["matrix"], file["layers/spliced"], file["row_attrs/Gene"] = X.T, X.T, encoded(GENES)
        file["col_attrs/CellID"], file["col_attrs/kind"] = encoded(IDS), encoded(LABELS)


def cell_ranger(path, version=3):
    rows = X.T if version == 2 else np.vstack([X.T, np.ones(4)])
    with h5py.File(path, "w") as file:
        group = file.create_group("matrix" if version == 3 else "mm10")
        for part in ("data", "indices", "indptr", "shape"):
            group[part] = getattr(sparse.csc_array(rows), part)
        group["barcodes"] = encoded(IDS)
        if version == 2:
            group["gene_names"] = encoded(GENES)
        else:
            group["features/name"] = encoded([*GENES, "CD3"])
            group["features/feature_type"] = encoded(["Gene Expression"] * 3 + ["Antibody Capture"])


def tenx(folder, matrix=X.T, names=("matrix.mtx", "barcodes.tsv", "genes.tsv"), head=()):
    Path(folder).mkdir(exist_ok=True)
    io.mmwrite(Path(folder, names[0]), sparse.coo_array(matrix))
    for name, listed in zip(names[1:], (IDS, GENES), strict=True):
        Path(folder, name).write_text("\n".join([*head, *listed]))


WRITERS = {
    "a.zarr": lambda path: cells().write_zarr(path),
    "a.zarr.zip": zipped_zarr,
    "a.loom": loom,
    "anndata.h5": lambda path: cells().write_h5ad(path),
    "3.h5": cell_ranger,
    "2.h5": lambda path: cell_ranger(path, version=2),
    "cells in rows": lambda path: tenx(path, X),
    "shared genes": lambda p: tenx(p, names=("s1_matrix.mtx", "s1_barcodes.tsv", "all_genes.tsv")),
    "with headers": lambda p: tenx(p, names=("m.mtx", "barcodes.csv", "genes.csv"), head=["x"]),
}


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", WRITERS)
def test_each_container_gives_the_same_data(opened, name):
    WRITERS[name](name)
    data = opened(name, **{"label": "kind"} if name.startswith("a") else {})
    assert_array_equal(data.X, X)
    assert (data.ids.tolist(), data.features.tolist()) == (IDS, GENES)
    assert data.classes == (("x", "Süd", "y") if name.startswith("a") else ())
    assert_array_equal(opened(name, drop=["G2", "b.*"]).X, X[:2, ::2])


@pytest.mark.parametrize("name", ["a.zarr.zip", "a.loom", "a.h5", "a.rds", "a.fcs"])
@pytest.mark.parametrize("content", [b"", bytes(range(256)) * 9], ids=["empty", "binary"])
def test_a_damaged_container_is_one_message(opened, name, content):
    Path(name).write_bytes(content)
    with pytest.raises(ReseedError, match=f"{name}.*again.$"):
        opened(name)


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("matrix", {"transpose": True}),
        ("sparse", {}),
        ("list", {}),
        ("frame", {"label": "kind"}),
        ("seurat4", {"label": "kind"}),
        ("seurat5", {"label": "kind"}),
        ("seurat5_split", {"label": "kind"}),
    ],
)
def test_what_r_saves(opened, name, settings):
    data = opened(FROM_R / f"{name}.rds", **settings)
    assert_array_equal(data.X, X)
    assert (data.ids.tolist(), data.features.tolist()) == (IDS, GENES)
    assert data.classes == (("x", "Süd", "y") if "label" in settings else ())


def test_a_seurat_objects_embedding(opened):
    data = opened(FROM_R / "seurat5.rds", layer="pca")
    assert (data.X[0].tolist(), data.features.tolist()) == ([0.5, 2.5], ["PC_1", "PC_2"])


def test_only_the_chosen_matrix_is_read(opened, monkeypatch):
    cells(obsm={"X_pca": X[:, :2]}).write_h5ad("a.h5ad")
    with h5py.File("a.h5ad", "r+") as file:
        del file["X"]
        file.create_dataset("X", (4, 10**10), "f4", chunks=(1, 1000))
    monkeypatch.setattr(memory, "total_memory", lambda: 10**9)
    assert_array_equal(opened("a.h5ad", layer="X_pca").X, X[:, :2])
    with pytest.raises(ReseedError, match="needs about 320"):
        opened("a.h5ad")


def test_a_file_with_no_matrix_says_so(opened):
    anndata.AnnData(obs=cells().obs).write_h5ad("a.h5ad")
    with pytest.raises(ReseedError, match="holds no matrix"):
        opened("a.h5ad")


@pytest.mark.parametrize("missing", ["median", "zero"])
def test_gaps_leave_a_large_sparse_matrix_sparse(opened, monkeypatch, missing):
    counts = sparse.random_array((300, 20_000), density=0.005, rng=0, format="lil")
    counts[:, 0], counts[:5, 0], counts[7, 9] = np.arange(300.0)[:, None], np.nan, np.nan
    sparse.save_npz("a.npz", counts.tocsr())
    settings = {"top_features": 50, "missing": missing}
    dense = opened("a.npz", **settings)
    monkeypatch.setattr(cleaning, "MAX_FLOAT64_CELLS", 10**6)
    tracemalloc.start()
    kept_sparse = opened("a.npz", **settings, transpose=False)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert_allclose(kept_sparse.X, dense.X)
    assert_allclose(kept_sparse.missing_share, dense.missing_share)
    assert peak < 300 * 20_000 * 4 / 2


def test_a_parquet_file_whose_stored_index_is_stale(opened):
    pq.write_table(pa.Table.from_pandas(pd.DataFrame(X, columns=GENES)).slice(1), "a.parquet")
    assert_array_equal(opened("a.parquet").X, X[1:])
    assert_array_equal(opened("a.parquet", columns=["G1", "G3"]).X, X[1:, ::2])


def test_geo_keeps_its_channels_apart_and_bears_a_stray_quote(opened):
    Path("a.txt").write_text(
        '!Series_summary\t"A 6" dish"\n'
        '!Sample_characteristics_ch1\t"organ: leaf"\t"organ: root"\n'
        '!Sample_characteristics_ch2\t"organ: pool"\t"organ: pool"\n'
        '!series_matrix_table_begin\n"ID_REF"\t"GSM1"\t"GSM2"\np\t1\t2\n!series_matrix_table_end\n'
    )
    assert opened("a.txt", label="organ").classes == ("leaf", "root")
    assert opened("a.txt", label="organ ch2").classes == ("pool",)


@pytest.mark.parametrize("numbers", ["1 1 0 0", "2 2 1 1"])
def test_a_cls_file_that_two_programs_read_differently(opened, numbers):
    np.save("a.npy", X)
    Path("a.cls").write_text(f"4 2 1\n# sick well\n{numbers}\n")
    with pytest.raises(ReseedError, match="'sick' to GSEA and 'well' to GenePattern"):
        opened("a.npy", label_file="a.cls")


SIGNAL = np.random.default_rng(0).lognormal(6, 1.5, (30, 2)).round()
SPILLOVER = np.array([[1, 0.25], [0.125, 1]])


def fcs(path, signal=SIGNAL, scatter=True):
    channels = ["Time", "FSC-A" if scatter else "Event_length", "FITC-A", "PE-A"]
    events = np.column_stack(
        [np.arange(30), SIGNAL[:, 0], signal @ SPILLOVER if scatter else signal]
    )
    text = {"spillover": "2,FITC-A,PE-A,1,0.25,0.125,1"} if scatter else {}
    with Path(path).open("wb") as file:
        flowio.create_fcs(file, events.ravel(), channels, ["", "", "CD3", "CD19"], text)


@pytest.mark.parametrize(("scatter", "cofactor"), [(True, 150), (False, 5)])
def test_cytometry_is_compensated_and_transformed_and_keeps_its_markers(opened, scatter, cofactor):
    fcs("a.fcs", scatter=scatter)
    data = opened("a.fcs")
    assert data.features.tolist() == ["CD3", "CD19"]
    assert_allclose(data.X, np.arcsinh(SIGNAL / cofactor), rtol=1e-6)


def test_explicit_settings_for_cytometry_are_obeyed(opened):
    fcs("a.fcs")
    data = opened("a.fcs", compensate=False, arcsinh=False, columns=["FSC*", "CD3"])
    assert_allclose(data.X, np.column_stack([SIGNAL[:, 0], (SIGNAL @ SPILLOVER)[:, 0]]))


def test_transformed_events_are_left_as_they_are(opened):
    fcs("a.fcs", np.log(SIGNAL))
    assert_allclose(opened("a.fcs").X, np.log(SIGNAL) @ SPILLOVER, rtol=1e-6)


def test_a_folder_of_fcs_files_or_of_10x_matrices_is_one_cohort(opened):
    Path("tubes").mkdir()
    for name, signal in {"day1": SIGNAL, "day2": 2 * SIGNAL}.items():
        fcs(f"tubes/{name}.fcs", signal)
        tenx("runs", names=(f"{name}_matrix.mtx", f"{name}_barcodes.tsv", "genes.tsv"))
    tubes, runs = opened("tubes", label="file", arcsinh=False), opened("runs", label="file")
    assert_allclose(tubes.X, np.vstack([SIGNAL, 2 * SIGNAL]), rtol=1e-6)
    assert_array_equal(runs.X, np.vstack([X, X]))
    assert (tubes.ids[30], runs.ids[4]) == ("day2_1", "day2_007")
    assert tubes.classes == runs.classes == ("day1", "day2")


def test_cell_rangers_raw_matrix_is_not_added_to_the_filtered_one(opened):
    Path("outs").mkdir()
    for kind in ("raw", "filtered"):
        tenx(f"outs/{kind}_feature_bc_matrix", X.T + (kind == "raw"))
    assert_array_equal(opened("outs").X, X)


ONE_SAMPLE = {
    "{}.htseq.counts": ("", "{gene}\t{count}\n", "__no_feature\t99\n"),
    "{}_ReadsPerGene.out.tab": ("N_unmapped\t9\t9\t9\n", "{gene}\t{count}\t1\t2\n", ""),
    "{}/quant.sf": ("Name\tLength\tTPM\tNumReads\n", "{gene}\t900\t0.5\t{count}\n", ""),
    "{}/x.star_gene_counts.tsv": (
        "# model\ngene_id\tgene_name\tunstranded\ttpm_unstranded\nN_noFeature\t\t9\t\n",
        "{gene}\tsymbol\t{count}\t0.5\n",
        "",
    ),
}


def cohort(pattern):
    head, line, foot = ONE_SAMPLE[pattern]
    for name, counts in zip(IDS, X, strict=True):
        (path := Path("cohort", pattern.format(name))).parent.mkdir(parents=True, exist_ok=True)
        lines = (line.format(gene=g, count=n) for g, n in zip(GENES, counts, strict=True))
        path.write_text(head + "".join(lines) + foot)
        path.with_name("run.log").write_text("Started\nDone\n")
    Path("cohort/MANIFEST.txt").write_text("id\tsize\na\t1\nb\t2\nc\t3\n")


@pytest.mark.parametrize("pattern", ONE_SAMPLE)
def test_a_folder_with_a_file_for_each_sample_is_one_cohort(opened, pattern):
    cohort(pattern)
    for path in ("cohort", f"cohort/{pattern.format('*')}"):
        data = opened(path)
        assert_array_equal(data.X, X)
        assert (data.name, data.ids.tolist(), data.features.tolist()) == ("cohort", IDS, GENES)


def test_a_sample_with_a_gap_or_another_ending_is_still_read(opened):
    Path("cohort").mkdir()
    for name, last in {"a.txt": "4", "b.txt": "NA", "c.tsv": "6"}.items():
        Path("cohort", name).write_text("".join(f"G{i}\t{i}\n" for i in range(9)) + f"G9\t{last}")
    assert opened("cohort").X[:, -1].tolist() == [4, 5, 6]
    Path("cohort/d.txt.gz").write_bytes(b"\x1f\x8b\x08")
    with pytest.raises(ReseedError, match=r"d.txt.gz is cut short"):
        opened("cohort")


def test_a_folder_is_read_again_when_a_file_is_renamed_and_never_skips_a_sample(opened):
    cohort("{}/quant.sf")
    assert opened("cohort", columns="TPM").X[0].tolist() == [0.5] * 3
    Path("cohort/007").rename("cohort/000")
    assert opened("cohort", columns="TPM").ids[0] == "000"
    Path("cohort/000/quant.sf").write_text("")
    with pytest.raises(ReseedError, match=r"000/quant.sf. It is empty"):
        opened("cohort")
    Path("cohort/000/quant.sf").write_text("Name\tNumReads\nT1\t1\nT2\t2\nT3\t3\n")
    with pytest.raises(ReseedError, match="list different features"):
        opened("cohort")
    Path("cohort/000/quant.sf").write_text("Name\ta\tb\nG1\t1\t2\nG2\t2\t3\nG3\t3\t4\n")
    with pytest.raises(Unclear, match="several columns of values"):
        opened("cohort")
