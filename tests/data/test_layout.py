"""Tables in the shapes that people publish. Each is read right, or stops with a question."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from reseed.data import load
from reseed.errors import ReseedError, Unclear

SAMPLES = ["wt_1", "wt_2", "ko_1", "ko_2"]
TISSUES = ["liver", "lung", "skin", "brain"]
GENES = [f"ENSMUSG{i:011}" for i in range(40)]
COMPOUNDS = [f"{a}{b}ate" for a in "abcdefgh" for b in ("mal", "cit", "fum", "lact", "ole")]
RNG = np.random.default_rng(0)
NOISE = RNG.integers(100, 900, (40, 4))
LEVELS = (RNG.lognormal(5, 2, (40, 1)) * RNG.lognormal(0, 0.2, (40, 4))).round(2)
FRACTIONS = RNG.uniform(-3, 3, 40).round(3)
RAW = {"log": False}


def table(values=NOISE, rows=GENES, columns=SAMPLES, corner="gene_id"):
    return pd.DataFrame(values, rows, columns).rename_axis(corner).reset_index()


def csv(frame):
    return frame.to_csv(index=False)


def readings(read, content, match, **settings):
    """What each of the question's readings gives."""
    with pytest.raises(Unclear, match=match) as caught:
        read(content, **settings)
    return [read(content, **RAW | settings | own) for own in caught.value.readings.values()]


@pytest.mark.parametrize("corner", ["", "Symbol", "what"])
def test_names_survive_repeats(read, corner):
    names, accessions = [*COMPOUNDS[:39], COMPOUNDS[0]], ["GSM1", "GSM2", "GSM3", "GSM4"]
    content = csv(table(rows=names, columns=accessions, corner=corner))
    assert read(content).features.tolist() == names
    assert read(content, transpose=False).ids.tolist() == names


def test_a_category_names_no_rows(read):
    data = read("sex,a,b\n" + "".join(f"{'FM'[i % 2]},{i % 5},{i % 7}.5\n" for i in range(12)))
    assert data.ids.tolist() == [str(i) for i in range(1, 13)]


@pytest.mark.parametrize(
    ("frame", "reason"),
    [
        (table(LEVELS, COMPOUNDS, TISSUES, ""), "high in every column"),
        (table(NOISE, COMPOUNDS, SAMPLES, ""), "named as replicates"),
        (table(NOISE, COMPOUNDS, TISSUES, "Metabolite"), "'Metabolite' describes features"),
        (table(NOISE, [f"K{i:05}" for i in range(40)], SAMPLES, ""), "named as replicates"),
    ],
)
def test_one_clue_that_rows_are_features_is_a_question(read, frame, reason):
    turned, as_it_is = readings(read, csv(frame), reason)
    assert_array_equal(turned.X.T, frame.iloc[:, 1:])
    assert_array_equal(as_it_is.X, frame.iloc[:, 1:])


@pytest.mark.parametrize(
    "frame",
    [
        table(LEVELS, COMPOUNDS, SAMPLES, ""),
        table(NOISE, COMPOUNDS, SAMPLES, "compound"),
        table(NOISE, [f"Bacteria;{name}" for name in COMPOUNDS], TISSUES, ""),
        table(NOISE, COMPOUNDS, TISSUES, "gene")[[*TISSUES, "gene"]],
        table(NOISE, range(1, 41), [f"{name}.mzXML" for name in TISSUES], "row ID"),
    ],
)
def test_two_clues_or_a_firm_one_turn_a_table(read, frame):
    assert read(csv(frame)).X.shape == (4, 40)


def two_shifted_groups(n):
    return RNG.normal(size=(n, 4)) + 6 * (np.arange(n)[:, None] % 2)


@pytest.mark.parametrize(
    "frame",
    [
        table(two_shifted_groups(300), [f"s{i}" for i in range(300)], list("abcd"), "id"),
        table(NOISE, [f"unit {i}" for i in range(40)], ["x1", "x2", "y1", "y2"], ""),
        table(LEVELS * [1, 100, 1e4, 1e6], COMPOUNDS, ["mass", "logP", "dose", "cost"], "compound"),
        table(NOISE, [f"{n[:3].upper()}7" for n in COMPOUNDS], ["f10", "f11", "f21", "f22"], ""),
        table(np.sort(two_shifted_groups(40), axis=0), columns=[*"abc", "reaction time"]).iloc[
            :, 1:
        ],
        table(LEVELS, COMPOUNDS, [1990, 2000, 2010, 2020], "id"),
        table(LEVELS, pd.date_range("2020-01-01", periods=40), TISSUES, "when"),
        table(NOISE, [f"well {i}" for i in range(40)], list("abcd"), "sample").assign(gene=GENES),
    ],
)
def test_plain_tables_need_no_setting(read, frame):
    assert read(csv(frame)).X.shape == (len(frame), 4)


@pytest.mark.parametrize(
    "extra",
    [
        {"tx_len": NOISE[:, 0], "GeneStart": NOISE[:, 1]},
        {"gene_chr": ["X", *map(str, range(39))]},
        {"wald": FRACTIONS, "padj": 0.5},
        {"Mol. weight [kDa]": FRACTIONS, "row m/z": FRACTIONS},
        {"wt_vs_ko_log2FC": FRACTIONS},
    ],
    ids=lambda extra: next(iter(extra)),
)
def test_columns_about_the_features_are_no_samples(read, extra):
    frame = pd.concat([table().iloc[:, :1].assign(**extra), table().iloc[:, 1:]], axis=1)
    assert read(csv(frame)).ids.tolist() == SAMPLES


@pytest.mark.parametrize(
    ("values", "extra"),
    [
        (NOISE, {"tau": FRACTIONS}),
        (NOISE, {"size": NOISE[:, 0] + 5000}),
        (LEVELS, {"tau": RNG.permutation(LEVELS[:, 0])}),
        (NOISE, {"wt_mean": NOISE[:, 0]}),
    ],
)
def test_a_column_that_stands_out_in_one_way_is_a_question(read, values, extra):
    content = csv(table(values, columns=TISSUES).assign(**extra))
    without, with_it = readings(read, content, "may not be a sample")
    assert (without.ids.tolist(), with_it.ids.tolist()) == (TISSUES, [*TISSUES, *extra])


def test_columns_outside_a_design_of_replicates(read):
    assert read(csv(table(LEVELS).assign(wt=LEVELS[:, :2].mean(axis=1)))).ids.tolist() == SAMPLES
    assert len(read(csv(table(LEVELS).assign(pool=LEVELS.mean(axis=1)))).ids) == 5
    with pytest.raises(Unclear, match="'size' may not be a sample"):
        read(csv(table().assign(size=NOISE[:, 0])))


def test_a_failed_sample_is_still_a_sample(read):
    assert len(read(csv(table().assign(ko_3=NOISE[:, 0] % 2))).ids) == 5


@pytest.mark.parametrize(
    ("first", "second"), [("{}_reads", "{}_TPM"), ("iBAQ {}", "LFQ intensity {}"), ("{}.tpm", "{}")]
)
def test_two_kinds_of_value_for_each_sample_are_a_question(read, first, second):
    kinds = [[kind.format(name) for name in SAMPLES] for kind in (first, second)]
    frame = table(np.hstack([NOISE, NOISE + 1]), columns=kinds[0] + kinds[1])
    found = readings(read, csv(frame), "2 kinds of value")
    assert [data.ids.tolist() for data in found] == [*kinds, kinds[0] + kinds[1]]


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        (["length", "eff_length", "est_counts", "tpm"], "one sample, with 2 kinds of value"),
        (["logFC", "AveExpr", "P.Value", "adj.P.Val"], "none is a sample"),
    ],
)
def test_a_table_of_one_sample_or_of_none(read, columns, message):
    with pytest.raises(ReseedError, match=message):
        read(csv(table(columns=columns)))


def test_cells_of_unused_columns_are_never_a_reason_to_refuse(read):
    frame = table(rows=range(40), columns=list("abcd"), corner="id")
    content = csv(frame.assign(note=["1,5", "2 kg", "inf", *["3.5"] * 37], batch=NOISE[:, 0]))
    with pytest.raises(ReseedError, match=r"numeric column 'note'.*data\.drop"):
        read(content)
    assert read(content, drop="no*").features.tolist() == list("abcd")
    assert read(content, columns=["B", "batch", "id"]).features.tolist() == ["b", "batch"]
    with pytest.raises(ReseedError, match=r"no column 'bach' for data.drop. Did you mean 'batch'"):
        read(content, drop="bach")


def test_the_labels_cannot_be_asked_for_as_a_feature(read):
    data = read("a,b,label\n1.5,2,0\n2.5,1,1\n", columns=["a", "label"])
    assert data.features.tolist() == ["a"]


@pytest.mark.parametrize(
    "clock",
    [
        {"unix_timestamp": RNG.permutation(40) + 1.7e9},
        {"Time (s)": np.sort(FRACTIONS + 3)},
        {"day": np.arange(40)[::-1] // 2},
        {"Datum": 20240101 + NOISE[:, 0] % 28},
        {"Month": 1, "Day": NOISE[:, 0] % 28},
        {"Date": "31.12.2024", "Clock": [f"10:{i:02}:00" for i in range(40)]},
    ],
    ids=lambda clock: next(iter(clock)),
)
def test_a_time_is_no_feature(read, clock):
    frame = pd.DataFrame(clock | {"volts": NOISE[:, 1], "amps": NOISE[:, 2] / 1000})
    assert read(csv(frame)).features.tolist() == ["volts", "amps"]


def test_a_column_that_rises_is_a_question_and_a_time_that_was_measured_is_a_feature(read):
    frame = pd.DataFrame(
        {"zeit": np.arange(40) * 0.25, "reaction time": FRACTIONS, "n": NOISE[:, 0]}
    )
    assert [data.X.shape[1] for data in readings(read, csv(frame), "'zeit' rises")] == [2, 3]


@pytest.mark.parametrize("order", [1, -1])
def test_long_form_is_named_and_then_pivoted(read, order):
    long = table().melt("gene_id", var_name="patient", value_name="reading")
    long = long.assign(label=long["patient"].str[:2]).iloc[:, ::order]
    pivoted, _ = readings(read, csv(long), "long form")
    assert_array_equal(pivoted.X.T, NOISE)
    assert (pivoted.ids.tolist(), pivoted.classes) == (SAMPLES, ("wt", "ko"))
    twice = pd.concat([long, long.assign(reading=1)])
    with pytest.raises(ReseedError, match="'wt_1' has several values for 'ENSMUSG"):
        read(csv(twice), columns=["gene_id", "patient", "reading"])


BODY = table().to_csv(index=False, header=False)


@pytest.mark.parametrize(
    ("head", "ids"),
    [
        ("gene,wt_1,wt_2,ko_1,ko_2\nunit,tpm,tpm,tpm,tpm\n", SAMPLES),
        ("gene,wt_1,wt_2,ko_1,ko_2\nsex,F,M,M,F\nsite,a,a,b,b\n", SAMPLES),
        ("gene,wt,wt,ko,ko\nreplicate,1,2,1,2\n", ["wt 1", "wt 2", "ko 1", "ko 2"]),
        ("gene,wt,wt,ko,ko\nMouse,11,12,13,14\n", ["wt 11", "wt 12", "ko 13", "ko 14"]),
        ("gene,wt,,ko,\n,a,b,a,b\n", ["wt a", "wt b", "ko a", "ko b"]),
        (",wt,,ko,\ngene,a,b,a,b\n", ["wt a", "wt b", "ko a", "ko b"]),
        ("# a remark\n" * 150 + "# gene,wt_1,wt_2,ko_1,ko_2\n", SAMPLES),
        ("", ["column 2", "column 3", "column 4", "column 5"]),
    ],
    ids=range(8),
)
def test_headers_of_every_height(read, head, ids):
    data = read(head + BODY, **RAW)
    assert (data.ids.tolist(), data.features.tolist()) == (ids, GENES)
    assert_array_equal(data.X.T, NOISE)


@pytest.mark.parametrize(
    "head",
    [
        "# mass volts\n",
        "% mass volts\n",
        "# mass volts\n# run 3 of 5\n",
        "mass volts\nkg V\n",
        "mass volts\n[kg] [V]\n",
    ],
)
def test_units_and_a_header_in_a_comment(read, head):
    data = read(head + "1.5 7\n2.5 3\n0.5 4\n")
    assert (data.features.tolist(), len(data.ids)) == (["mass", "volts"], 3)


def test_a_row_that_may_be_the_header_is_a_question(read):
    found = readings(read, "country,2020,2021\nPeru,1,2\nChad,3,4\n", "header or a sample")
    assert [len(data.ids) for data in found] == [2, 3]


@pytest.mark.parametrize("name", ["expression", "counts.xls", "genes.results"])
def test_text_under_any_name(read, name):
    assert read(table().to_csv(sep="\t", index=False), name).ids.tolist() == SAMPLES


def test_lines_may_end_early_only_where_no_number_is_lost(read):
    lines = table().assign(flag=["+", *[""] * 39]).to_csv(sep="\t", index=False)
    assert read(lines.replace("\t\n", "\n")).X.shape == (4, 40)
    with pytest.raises(ReseedError, match=r"Line 3 has 3 cells.*with tabs between"):
        read("gene\tabout\ta\tb\nG1\tsome text\t1\t2\nG2\tmore text\t1\nG3\tyet more\t1\n")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('a,b,c,d\n"1,200.5","2,100.5","3,000.5",1.5\n1,2,3,4\n', "',' as a thousands separator"),
        ("gene\ta\tb\nG1\t7.070\t12\nG2\t15\t1.234\n", "could mark decimals or thousands"),
        (csv(table(np.hstack([NOISE, NOISE / 7]), columns=SAMPLES * 2)), "each sample twice"),
        ("N_unmapped\t9\t9\t9\nAbc\t4\t1\t3\nDef\t5\t0\t5\n", "one sample, counted by STAR"),
        ("sample,analyte,conc,cv\na,x,1,2\na,y,2,2\nb,x,3,1\nb,y,1,4\n", "long form"),
        ("age," + ",".join(GENES) + "\n" + ("3" + ",AB" * 40 + "\n") * 3, "Nearly all its columns"),
    ],
)
def test_messages_name_the_cause(read, content, message):
    with pytest.raises(ReseedError, match=message):
        read(content)


def test_a_workbook_is_read_from_its_only_sheet_of_numbers(tmp_path, cache):
    with pd.ExcelWriter(path := tmp_path / "book.xlsx") as book:
        pd.DataFrame({"About": ["Made in", 2024]}).to_excel(book, sheet_name="Notes", index=False)
        table().to_excel(book, sheet_name="Counts", index=False)
        pd.DataFrame({"group": list("aabb")}, SAMPLES).to_excel(book, sheet_name="Samples")
    data = load({"path": path, "label_file": path}, cache)
    assert (data.ids.tolist(), data.classes) == (SAMPLES, ("a", "b"))


@pytest.mark.parametrize("listed", ["TCGA-XY-{:04}", "TCGA.XY.{:04}.01A"])
def test_labels_are_joined_on_the_part_of_a_barcode_that_they_have(read, tmp_path, listed):
    rows = "".join(f"TCGA,{listed.format(i)},{'abcd'[i]}\n" for i in (3, 1, 2, 0))
    (tmp_path / "clinical.csv").write_text(f"project,who,label\n{rows}")
    barcodes = [f"TCGA-XY-{i:04}-01A" for i in range(4)]
    data = read(csv(table(columns=barcodes)), label_file=tmp_path / "clinical.csv")
    assert (data.ids.tolist(), data.classes) == (barcodes, tuple("abcd"))
