"""Which clustering can you trust, and which rare groups does it lose?

Start with `run_study`, which fits many methods over many seeds on a samples x features matrix:

>>> result = reseed.run_study(frame, labels="subtype")  # doctest: +SKIP
>>> result.clusters  # doctest: +SKIP

Then see `help(reseed.run_study)` and `help(reseed.StudyResult)`. `load` reopens a study, `export`
writes its clusters and a model, `predict` places new samples, `compare` judges two studies, and
`import_clusters` adds clusters that were made elsewhere. The other classes are the methods, as
scikit-learn estimators, and `Geometry`, which they take in place of the matrix when fits share one.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from reseed.home import provide_cache_folders

if TYPE_CHECKING:
    from reseed.errors import ReseedError as ReseedError
    from reseed.methods import *  # noqa: F403
    from reseed.models.exporting import export as export
    from reseed.models.importing import import_clusters as import_clusters
    from reseed.models.predicting import predict as predict
    from reseed.notebook import compare as compare
    from reseed.notebook import load as load
    from reseed.notebook import run_study as run_study
    from reseed.result import StudyResult as StudyResult
    from reseed.result.comparison import Comparison as Comparison

_MODULES = {
    "run_study": "notebook",
    "load": "notebook",
    "export": "models.exporting",
    "predict": "models.predicting",
    "import_clusters": "models.importing",
    "compare": "notebook",
    "StudyResult": "result",
    "Comparison": "result.comparison",
    "ReseedError": "errors",
}

provide_cache_folders()


def __getattr__(name: str) -> Any:
    # scikit-learn and numba take a second to import, which `reseed --help` must not wait for.
    if name == "__version__":
        return import_module("importlib.metadata").version("reseed")
    if name == "__all__":
        return [*_MODULES, *import_module("reseed.methods").__all__]
    if name in _MODULES:
        found = getattr(import_module(f"reseed.{_MODULES[name]}"), name)
        if not isinstance(found, type):  # the command line calls the same functions
            keys = import_module("reseed.data.settings").KEYS
            found = import_module("reseed.python_wording").for_python(found, keys)
            found.__module__ = __name__  # where pickle looks for it
        return globals().setdefault(name, found)
    if name[:1].isupper() and name in (methods := import_module("reseed.methods")).__all__:
        return getattr(methods, name)
    raise AttributeError(f"module 'reseed' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted([*__getattr__("__all__"), "__all__", "__doc__", "__name__", "__version__"])
