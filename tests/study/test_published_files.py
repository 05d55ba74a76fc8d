"""From a published table to a model, by way of the commands that a question prints."""

import re

import numpy as np
import pandas as pd
import pytest
from samples import blobs

import reseed


@pytest.fixture
def proteins():
    """In rows, with a repeated name, and with two kinds of value for each sample."""
    X = blobs(30, 8, n_groups=3, spread=0.2, seed=0)[0] + 5 * np.arange(8)
    values = pd.DataFrame(X.T, [*"ABCDEFG", "A"], [f"GSM{i}" for i in range(30)])
    kinds = [values.add_prefix("LFQ intensity "), values.add_suffix(" [peptides, all]").round()]
    return pd.concat(kinds, axis=1).rename_axis("Protein IDs")


def test_the_printed_command_runs_and_its_model_matches_features_by_name(work, proteins):
    proteins.to_csv(work.folder / "study.csv")
    proteins[::-1].to_csv(work.folder / "reversed.csv")
    question = work.call("run method=kmeans k=3 data.path=study.csv", status=2).err
    first, *others = re.findall(r"^  reseed (.*)", question, re.MULTILINE)
    assert first == "run method=kmeans k=3 data.path=study.csv 'data.columns=LFQ intensity *'"
    for number, command in enumerate(others):
        assert "8 features" in work.call(f"{command} name=other{number}").out

    assert "30 samples" in work.call(first).out
    work.call("export name=study out=fitted.csv model=model.npz")
    out = work.call("predict model=model.npz data.path=reversed.csv out=placed.csv").out
    fitted, placed = (pd.read_csv(work.folder / f"{n}.csv") for n in ("fitted", "placed"))
    assert placed[["id", "cluster"]].equals(fitted[["id", "cluster"]])
    assert "by position" not in out


def test_a_question_from_python_gives_pythons_arguments(work, proteins, monkeypatch):
    monkeypatch.chdir(work.folder)
    long = proteins.iloc[:7, :30].melt(var_name="sample", ignore_index=False).reset_index()
    with pytest.raises(reseed.ReseedError, match=r"data=\{'columns': \['sample', 'Protein IDs', "):
        reseed.run_study(long, method=reseed.KMeans(3), seed=0)
    data = {"columns": ["sample", "Protein IDs", "value"]}
    assert len(reseed.run_study(long, data=data, method=reseed.KMeans(3), seed=0).clusters) == 30
