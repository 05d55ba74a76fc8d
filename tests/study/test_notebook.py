import inspect
import pickle
import pydoc
import sys
from unittest.mock import Mock

import anndata
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.cluster import AgglomerativeClustering, KMeans
from sklearn.decomposition import PCA
from sklearn.pipeline import make_pipeline

import reseed
from reseed import collecting
from reseed.errors import ReseedError
from reseed.python_wording import for_python

SMALL = {"method": "kmeans", "k": [3, 5], "seed": range(2)}


@pytest.fixture(autouse=True)
def in_the_folder(work, monkeypatch):
    monkeypatch.chdir(work.folder)


@pytest.fixture
def without_figures(monkeypatch):
    monkeypatch.setattr("reseed.report.page.SECTIONS", {})


@pytest.mark.usefixtures("without_figures")
def test_every_container_gives_the_files_results_and_stays_as_it_was(work):
    frame = work.write_data(classes=["=1+1", "007", "None", "d", "e"])
    frame.index = [f"s{i}" for i in frame.index]
    work.call("run -m study=quick method=kmeans k=3,5 seed=0,1 data.path=cohort.csv")
    expected = work.table("stability", "cohort")["label_ari_mean"].tolist()

    X, labels, arguments = frame.drop(columns="label"), frame["label"], sys.argv[:]
    obs = frame[["label"]].rename(columns={"label": "kind"})
    cells = anndata.AnnData(sparse.csr_matrix(X), obs.copy())
    cells.copy().write_h5ad("cells.h5ad")
    doubled = anndata.concat([anndata.AnnData(X, obs.astype("string"))] * 2, index_unique="-")
    array = X.to_numpy(copy=True)
    given = [
        (frame.astype({"label": "string"}), None),
        (X, labels[::-1]),
        (cells, "kind"),
        (anndata.read_h5ad("cells.h5ad", backed="r"), "kind"),
        (doubled[: len(X)], "kind"),
        (sparse.coo_array(X), list(labels)),
        (array, labels),
    ]
    for index, (data, how) in enumerate(given):
        results = reseed.run_study(data, how, **SMALL, name=f"in memory {index}")
        assert results.stability["label_ari_mean"].tolist() == pytest.approx(expected)
        assert set(results.coverage["class"]) == set(labels)
        assert results.report.is_file()
    assert sys.argv == arguments
    assert (cells.obs["kind"].dtype, (array == X).all(axis=None)) == (object, True)


@pytest.mark.usefixtures("without_figures")
def test_the_result_has_clusters_markers_and_predictions_and_loads_again(work, monkeypatch):
    frame = work.write_data().drop(columns="label")
    cells = anndata.AnnData(frame)
    monkeypatch.setattr(collecting, "analyse", analyse := Mock(wraps=collecting.analyse))
    result = reseed.run_study(cells, data={"pca": 3}, **SMALL)
    analyse.assert_called_once()
    assert set(result.markers["feature"]) <= set(frame)
    assert len(result.markers)
    assert result.predict(frame)["cluster"].tolist() == result.clusters["cluster"].tolist()
    assert result.predict(frame, "k=5")["cluster"].nunique() == 5
    assert f"<strong>{result.recommendation['answer'][0]}</strong>" in result._repr_html_()
    assert result.plot()._repr_png_().startswith(b"\x89PNG")
    with pytest.raises(ReseedError, match="Did you mean 'stability'"):
        result.plot("stabilty")

    tables = ("clusters", "rare_groups", "markers", "recommendation", "stability", "coverage")
    labelled = reseed.run_study(frame, frame.index % 2, name="labelled", **SMALL)
    for again in (reseed.load("study"), pickle.loads(pickle.dumps(result))):
        assert again.report == result.report
        for table in tables:
            assert getattr(again, table).equals(getattr(result, table))
            assert list(getattr(labelled, table)) == list(getattr(result, table))

    assert reseed.export("study", out=cells).model.exists()
    assert cells.obs["reseed_cluster"].astype(int).tolist() == result.clusters["cluster"].tolist()


@pytest.mark.usefixtures("without_figures")
def test_estimators_are_methods(work):
    class Sign:
        def __init__(self, of=np.sum):
            self.of = of

        def fit_predict(self, X):
            return self.of(X, axis=1) > 0

    X = work.write_data(classes=None).to_numpy()
    objects = [reseed.KMeans(4, n_init=2), AgglomerativeClustering(3, linkage="average")]
    objects += [
        AgglomerativeClustering(5),
        KMeans(2, init=X[:2], n_init=1),
        Sign(lambda x, axis: x[:, 1] - 3),
    ]
    options = {"seed": range(2), "data": {"scale": False}}
    result = reseed.run_study(X, method=objects, **options)
    assert [c.prototypes for c in result.configurations] == [3, 5, 4, 2, 2]
    assert result.samples("sign")["cluster"].tolist() == (X[:, 1] > 3).tolist()
    expected = objects[1].fit_predict(X).tolist()
    assert result.samples("linkage=average")["cluster"].tolist() == expected

    np.save("study.npy", X)
    command = "run -m method=kmeans k=4 n_init=2 seed=0,1 data.path=study.npy data.scale=false"
    assert "2 runs, 2 already done" in work.call(command).out


@pytest.mark.usefixtures("without_figures")
def test_workers_get_data_from_memory(work):
    X, workers = work.write_data(), {"hydra/launcher": "joblib", "hydra.launcher.n_jobs": 2}
    assert reseed.run_study(X, **SMALL, **workers).stability["runs"].tolist() == [2] * 4


def test_the_public_names_can_be_found_and_explain_their_parameters():
    assert {"load", "StudyResult", "KMeans", "Geometry"} < set(reseed.__all__) < set(dir(reseed))
    assert reseed.__version__[0].isdigit()
    assert all(name in pydoc.render_doc(reseed) for name in reseed.__all__)
    functions = [own for own in map(reseed.__getattr__, reseed.__all__) if inspect.isfunction(own)]
    methods = [reseed.StudyResult.plot, reseed.StudyResult.predict, reseed.StudyResult.samples]
    assert all(">>>" in function.__doc__ for function in functions)
    for function in functions + methods:
        described = {line.strip() for line in function.__doc__.splitlines()}
        assert set(inspect.signature(function).parameters) - {"self"} <= described


def test_mistakes_are_exceptions_that_name_the_argument():
    frame = pd.DataFrame({"a": [1, 2, "high"], "b": [1.0, 2, 3]})
    with pytest.raises(ReseedError, match="'high' in the numeric column 'a'"):
        reseed.run_study(frame, method="kmeans")
    with pytest.raises(ReseedError, match="2 labels for 3 samples"):
        reseed.run_study(frame, ["x", "y"], method="kmeans")
    with pytest.raises(ReseedError, match="no column 'c' for labels"):
        reseed.run_study(frame, "c", method="kmeans")
    with pytest.raises(ReseedError, match=r"method=.* is neither"):
        reseed.run_study(frame, method=KMeans)
    with pytest.raises(ReseedError, match="not a file's name"):
        reseed.run_study("cohort.csv", "label", method="kmeans")
    with pytest.raises(ReseedError, match=r"set data=\{'log': False\}"):
        reseed.run_study(-frame[["b"]], data={"log": True}, method="kmeans")


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("Set fill=true for the study's.", "Set fill=True for the study's."),
        ("Set 'data.clip=[0,null]'.", "Set data={'clip': [0, None]}."),
        ("Set data.label, or data.pca.", "Set labels, or data['pca']."),
        ("Say it with data.path=FILE.", "Say it with data_path='FILE'."),
        ("Are:\n  'config=a b=true'\n  config=c", "Are:\n  config='a b=true'\n  config='c'"),
        ("data.csv has 'a fill=true' and 'data.pca'.",) * 2,
    ],
)
def test_a_commands_keys_become_arguments_and_the_users_text_stays(typed, expected):
    def call(data_path=None):
        raise ReseedError(typed)

    with pytest.raises(ReseedError) as caught:
        for_python(call, ["clip", "label", "pca", "path"])()
    assert str(caught.value) == expected


@pytest.mark.usefixtures("without_figures")
def test_namesakes_are_ranked_apart_and_seeds_reach_a_pipelines_steps(work):
    X = np.random.default_rng(0).random((60, 5))
    pipeline = make_pipeline(PCA(3), KMeans(4, n_init=1))
    methods = [reseed.KMeans(5), KMeans(5), pipeline]
    result = reseed.run_study(X, method=methods, seed=range(3), max_fit_minutes=None)
    assert [c.title for c in result.ranked] == [
        "kmeans k=5",
        "pipeline steps=[PCA(n_components=3),KMeans(n_clusters=4,n_init=1)]",
        "sklearn_kmeans k=5",
    ]
    assert pipeline[-1].random_state is None
    runs = [run for run in work.runs("study") if run.data.params["method"] == "pipeline"]
    assert len(runs) == 3
    for run in runs:
        pipeline.set_params(kmeans__random_state=int(run.data.params["seed"]))
        expected = pipeline.fit_predict((X - X.mean(axis=0)) / X.std(axis=0))
        assert work.assignments(run).tolist() == expected.tolist()
    with pytest.raises(ReseedError, match="\n  config='kmeans k=5'"):
        result.samples("som")
    with pytest.raises(ReseedError, match=r"name must be text.* a StudyResult"):
        reseed.export(result)


@pytest.mark.usefixtures("without_figures")
def test_clusters_have_the_index_of_the_data(work):
    frame = work.write_data(classes=None)
    named = frame.add_prefix("s", axis=0)
    gappy = named.reindex(["empty", *named.index])
    shuffled = named.reset_index(names="id").sample(frac=1, random_state=0)
    for X in shuffled, anndata.AnnData(named), gappy:
        result = reseed.run_study(X, method=reseed.KMeans(5), seed=[0, 1])
        expected = shuffled.index if X is shuffled else named.index
        assert result.clusters.index.equals(expected)
        assert result.predict(X)["cluster"][expected].equals(result.clusters["cluster"])
    assert reseed.load().clusters.index.equals(named.index)


@pytest.mark.usefixtures("without_figures")
def test_two_spellings_of_an_accent_are_one_class(work):
    X, labels = work.write_data(classes=None), ["caf\xe9", "cafe\u0301", "tea"] * 30
    result = reseed.run_study(X, labels, method=reseed.KMeans(3), seed=0)
    assert result.data.class_sizes.tolist() == [60, 30]
