import base64
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest
from mlflow.exceptions import MlflowException
from workspace import SCRIPTED

from reseed.report.display import SHOWN_CLASSES
from reseed.tracking.artifacts import Artifacts

AWKWARD = ["CD4+ T", "a//b", "None", "=1+1", "<b>x</b>", "$x$", r"$\oops$", "_first", "Süd", "肝臓"]
LONG = "a very long name of a class, " * 5
MAP = "run -m method=som data.path=cohort.csv"


def folder(work, name="cohort"):
    return work.folder / "reports" / name


def figures(work, name="cohort"):
    return {path.stem for path in folder(work, name).glob("figures/*.svg")}


def kinds(work, name="cohort"):
    return {re.sub("trust-.*", "trust", figure) for figure in figures(work, name)}


def html(work, name="cohort"):
    return (folder(work, name) / "index.html").read_text("utf-8")


def texts(svg):
    return [text.text for text in ElementTree.fromstring(svg).iterfind(".//{*}text")]


@pytest.mark.filterwarnings("error:Glyph")
def test_the_page_opens_offline_and_names_stay_text(work, page):
    work.write_data(classes=[*AWKWARD, LONG.strip(), "bell\x07"], shape=(120, 6))
    work.call("run -m method=som,kmeans grid=2x3,4x6 k=6,24 'seed=range(5)' data.path=cohort.csv")
    assert work.call("report").err == ""

    problems, requests = [], []
    page.on("console", lambda message: problems.append(message.text))
    page.on("pageerror", lambda error: problems.append(error.message))
    page.on("request", lambda request: requests.append(request.url))
    address = (folder(work) / "index.html").as_uri()
    page.goto(address)
    assert problems == []
    assert [url for url in requests if not url.startswith("data:")] == [address]
    assert page.locator("script, b").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert page.locator("h2").first.inner_text() == "The answer for cohort"
    for link in page.locator("nav a").all():
        assert page.locator(link.get_attribute("href")).count() == 1

    pictures = page.locator("img").all()
    assert all(picture.evaluate("image => image.naturalWidth") > 100 for picture in pictures)
    assert len(pictures) == len(figures(work)) == len([*folder(work).glob("figures/*.png")]) > 19
    assert set(AWKWARD) <= set(page.locator("[aria-label='Class sizes'] td").all_inner_texts())
    source = page.get_by_alt_text("Dominant-label map").get_attribute("src")
    legend = texts(base64.b64decode(source.partition(",")[2]))
    assert set(AWKWARD) <= {re.sub(r"^\d+ · | \(no node\)$", "", text) for text in legend}


def test_without_labels_the_page_has_all_that_needs_none(work):
    work.write_data(classes=None)
    work.call(f"{MAP} grid=1x4 seed=0,1")
    work.call("report")
    assert kinds(work) == {
        "stability",
        "trust",
        "som-u-matrix",
        "som-hits",
        "som-basins",
        "som-planes",
    }
    tables = {path.stem for path in folder(work).glob("*.csv")}
    assert tables == {
        "stability",
        "coverage",
        "cost",
        "map_quality",
        "pairs",
        "recommendation",
        "trust",
        "clusters",
        "markers",
        "panels",
    }
    assert "Class recovery" not in html(work)


def test_degenerate_runs_get_no_empty_figure(work):
    work.call(f"run {SCRIPTED} -m method=scripted act=noise,lump seed=0,1")
    work.call("report")
    assert figures(work, "digits") == {"clusters-found", "coverage-heat-map", "rare-coverage"}
    rows = texts((folder(work, "digits") / "figures/rare-coverage.svg").read_bytes())
    assert "scripted act=noise (100% noise)" in rows


def test_many_classes_are_cut_on_the_page_and_whole_in_the_files(work):
    work.write_data(classes=[f"type {number}" for number in range(50)], shape=(400, 4))
    work.call("run method=kmeans k=5 data.path=cohort.csv")
    work.call("report 'rare=[type 49]'")
    assert f"shows {SHOWN_CLASSES} of the 50 classes" in html(work)
    headings = texts((folder(work) / "figures/coverage-heat-map.svg").read_bytes())
    assert sum("type" in text for text in headings) == SHOWN_CLASSES
    assert any("type 49" in text for text in headings)
    assert len(work.table("coverage", "cohort")) == 50


def test_experiments_and_sweeps_are_compared_and_different_data_never_paired(work):
    for name, seed in (("a", 0), ("b", 1)):
        work.write_data(f"{name}.csv", classes=None, seed=seed)
        work.call(f"run -m method=kmeans k=3 seed=0,1 data.path={name}.csv sweep=early")
    work.call("report name=[a,b]")
    assert re.findall("Side by side|The answer for .", html(work, "a+b")) == [
        "Side by side",
        "The answer for a",
        "The answer for b",
    ]
    assert work.table("pairs", "a+b")["data"].tolist() == ["a", "b"]
    assert kinds(work, "a+b") == {"1-stability", "2-stability", "1-trust", "2-trust"}

    work.call("run -m method=kmeans k=3 seed=2,3,4 data.path=a.csv sweep=late")
    work.call("report name=a sweep=[early,late]")
    assert work.table("stability", "a@early+late").set_index("sweep")["runs"].to_dict() == {
        "early": 2,
        "late": 3,
    }
    assert all(f"kmeans k=3 [{sweep}]" in html(work, "a@early+late") for sweep in ("early", "late"))


def test_an_unfinished_study_says_what_is_missing(work):
    work.write_data(classes=None)
    work.call("run -m method=kmeans k=3 seed=0,1,2 data.path=cohort.csv")
    work.store.client.delete_run(work.runs("cohort")[0].info.run_id)
    work.call("report")
    assert "This study is unfinished" in html(work)
    assert "lacks 1 of its 3 runs: 1 of kmeans k=3" in html(work)


def test_a_report_replaces_and_logs_only_its_own_files(work, tmp_path_factory):
    work.write_data(classes=None)
    work.call(f"{MAP} grid=2 seed=0")
    work.call("run -m method=kmeans k=3 seed=0,1 data.path=cohort.csv sweep=plain")
    work.call("report")
    notes = folder(work) / "figures" / "mine.png"
    notes.write_text("mine")
    work.store.client.delete_run(
        next(r for r in work.runs("cohort") if "grid" in r.data.params).info.run_id
    )
    work.call("report")
    assert kinds(work) == {"stability", "trust"}
    assert not (folder(work) / "map_quality.csv").exists()
    assert notes.read_text() == "mine"

    client, experiment = work.store.client, work.store.experiment("cohort").id
    (run,) = client.search_runs([experiment], "run_name = 'Report: cohort'")
    logged = Path(client.download_artifacts(run.info.run_id, "", tmp_path_factory.mktemp("logged")))
    assert {path.stem for path in logged.glob("figures/*")} == figures(work)
    for name in ("index.html", "stability.csv"):
        assert (logged / name).read_bytes() == (folder(work) / name).read_bytes()


def test_a_store_that_refuses_the_report_does_not_lose_it(work, monkeypatch):
    def refuse(*_):
        raise MlflowException("read-only")

    work.write_data(classes=None)
    work.call("run method=kmeans k=3 data.path=cohort.csv")
    monkeypatch.setattr(Artifacts, "upload", refuse)
    assert "written, but not logged" in work.call("report").out
    assert "The answer for cohort" in html(work)
