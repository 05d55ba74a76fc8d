import pytest


def test_growth_reaches_mlflow_and_the_report(work, page):
    command = "run -m method=gesom_chain,growing_grid,consensus base=gesom_tree,kmeans"
    work.call(f"{command} epochs=30 cut=4 n_runs=3 seed=0,1 data=shapes")
    runs = {run.info.run_name: run for run in work.runs("shapes")}
    assert "k" not in runs["consensus base=gesom_tree n_runs=3 epochs=30 cut=4 seed=0"].data.params
    assert "cut" not in runs["consensus base=kmeans k=20 n_runs=3 seed=0"].data.params
    chain = runs["gesom_chain epochs=30 cut=4 seed=0"].info.run_id
    neurons = work.store.client.get_metric_history(chain, "neurons")
    assert ([m.step for m in neurons], neurons[0].value) == (list(range(31)), 2)

    work.call("report")
    page.goto((work.folder / "reports/shapes/index.html").as_uri())
    pictures = dict(page.evaluate("[...document.images].map(i => [i.alt, i.naturalWidth])"))
    assert all(pictures.values())
    assert pictures.keys() >= {
        "Clusters found, across seeds",
        "Evolution of the network",
        "The same, as an animation",
        "Neurons and sub-networks",
        "Distance histogram",
        "Calibrated U-matrix",
    }


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("method=consensus base=hdbscan", "takes no seed"),
        ("method=consensus base=gesom", "no method named 'gesom'"),
        ("method=consensus k=null", "needs k"),
        ("method=som base=gng", "'base' is not a setting of som"),
    ],
)
def test_a_wrong_base_is_named(work, arguments, message):
    assert message in work.call(f"run {arguments}", status=2).err
