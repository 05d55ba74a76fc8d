"""Whole studies from Python."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from reseed import collecting
from reseed.data.in_memory import InMemory, holding, index_of
from reseed.errors import ReseedError, require_name
from reseed.files import file_name
from reseed.report.folder import PAGE, folder_for
from reseed.result import StudyResult
from reseed.result.comparison import Comparison
from reseed.sweep import app, objects, train
from reseed.sweep.arguments import GROUPS, LIST_KEYS, leaves, render
from reseed.tracking import Store


def run_study(
    X: Any,
    labels: Any = None,
    *,
    covariates: Any = None,
    study: str | Path = "quick",
    name: str = "study",
    data: Mapping[str, Any] | str | None = None,
    method: Any = None,
    **settings: Any,
) -> StudyResult:
    """Run a study on data in memory, with the same runs, store and report as `reseed run`.

    The store and the report lie in the working folder. Runs that the store has are not repeated.

    Parameters
    ----------
    X
        A DataFrame, an AnnData object, a sparse matrix or an array, with samples in rows.
    labels
        The name of a column of the frame or of `obs`, or one label for each sample. Labels score
        the clusters, and never reach a method.
    covariates
        A DataFrame or a dictionary, with a value for each sample under each name. The clusters are
        held against them, and `data={"batch": NAME}` or `{"group": NAME}` can name one. Columns of
        `X` or of `obs` are named in `data={"covariates": [...]}`.
    study
        A preset, or the path of a YAML file.
    name
        The MLflow experiment, by which `load` and `export` find the study again.
    data
        The `data.*` keys, such as `{"log": True}`; or a preset, such as `"single_cell"`.
    method
        One method or a list, to run in place of all the study's. A name such as `"kmeans"` keeps
        the study's sweeps of that method. An estimator such as `Birch(threshold=0.3)` runs with
        its own arguments, and with the study's seeds as its `random_state`, and as that of each
        estimator inside it.
    settings
        Any other key of `reseed run`. A list or a range is swept, as in `seed=range(25)`.

    Examples
    --------
    >>> result = reseed.run_study(frame, "subtype", data={"log": True})  # doctest: +SKIP
    >>> result.clusters  # doctest: +SKIP
    >>> reseed.run_study(X, method=[reseed.KMeans(5), Birch()], seed=range(5))  # doctest: +SKIP
    """
    require_name(name)
    if isinstance(X, str | PathLike):
        raise ReseedError(
            "X must be the data itself, and not a file's name. Read the file first, as with "
            "pandas.read_csv, or use the command `reseed run study=quick data.path=FILE`."
        )
    if covariates is not None and not hasattr(covariates, "items"):
        raise ReseedError("covariates must be a DataFrame, or a dictionary such as {'age': ages}.")
    known = {} if covariates is None else {str(key): own for key, own in covariates.items()}
    held = InMemory(file_name(name), X, labels, known)
    keys: dict[str, Any] = {"study": str(study), "data.transpose": False}
    keys |= {"data": data} if isinstance(data, str) else leaves(data or {}, "data.")
    keys |= {"data.memory": held.name, "name": name, **settings}
    if known:
        keys["data.covariates"] = [
            *known,
            *np.atleast_1d(keys.get("data.covariates") or []).tolist(),
        ]
    given = [] if method is None else method if isinstance(method, list | tuple) else [method]
    try:
        with holding(held), objects.as_methods(given) as methods:
            keys |= {"method_file": render(methods)} if methods else {}
            *_, result = app.run([_argument(key, value) for key, value in keys.items()])
    except SystemExit:
        raise ReseedError("Some runs failed. They are listed above.") from None
    finally:
        train.forget()
    index = None if keys["data.transpose"] else index_of(X, result.data.ids)
    source = {**result.data.source, "index": index}  # the store has only the ids
    return replace(result, data=replace(result.data, source=source))


def load(
    name: str | None = None, data: str | None = None, *, rare: Sequence[str] | None = None
) -> StudyResult:
    """The result of a study in the working folder's store, however it was run. It fits nothing.

    Parameters
    ----------
    name
        The experiment, by default the only one.
    data
        Which data set, by its name, if the experiment has several; or earlier values, by date.
    rare
        The classes to follow in this result, in place of those that the experiment keeps.

    Examples
    --------
    >>> result = reseed.load("cohort")  # doctest: +SKIP
    >>> result.markers  # doctest: +SKIP
    """
    store = Store()
    name = collecting.experiment_name(store, name)
    rare = None if rare is None else [str(own) for own in np.atleast_1d(rare)]
    (result,) = collecting.results(store, [name], data=data, rare=rare, only_one=True)
    page = (folder_for([name], [] if result.is_current else [result.selector]) / PAGE).absolute()
    return replace(result, report=page if page.exists() else None)


def compare(a: str | StudyResult, b: str | StudyResult) -> Comparison:
    """Which of two studies of the same samples is better for what, and how their clusters match.

    Parameters
    ----------
    a
        A result, or the name of an experiment in the working folder's store.
    b
        The same, for the other study.

    Examples
    --------
    >>> comparison = reseed.compare("raw", "corrected")  # doctest: +SKIP
    >>> comparison.verdict, comparison.mapping  # doctest: +SKIP
    """
    first, second = (own if isinstance(own, StudyResult) else load(own) for own in (a, b))
    names = first.configurations[0].experiment, second.configurations[0].experiment
    return Comparison.of(("a", "b") if names[0] == names[1] else names, first, second)


def _argument(key: str, value: Any) -> str:
    plain = value.tolist() if isinstance(value, np.ndarray | np.generic) else value
    if key in LIST_KEYS and plain is not None:
        return f"{key}={render([plain] if isinstance(plain, str) else list(plain))}"
    values = plain if isinstance(plain, list | tuple | range) else [plain]
    return f"{key}={','.join(map(str if key in GROUPS else render, values))}"
