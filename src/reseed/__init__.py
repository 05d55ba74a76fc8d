"""Which clustering can you trust, and which rare groups does it lose?

`run_study` fits many methods over many seeds on a samples x features matrix, and returns a
`StudyResult`. `load` returns the same for a study that has been run. `export` writes its clusters
and a model, in which `predict` places new samples, and `import_clusters` adds clusters that were
made elsewhere. Every method is also a scikit-learn estimator, and takes a `Geometry` in place of
the matrix when many fits share one.

>>> result = reseed.run_study(frame, labels="subtype")  # doctest: +SKIP
>>> result.clusters  # doctest: +SKIP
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
    from reseed.notebook import load as load
    from reseed.notebook import run_study as run_study
    from reseed.result import StudyResult as StudyResult

_MODULES = {
    "run_study": "notebook",
    "load": "notebook",
    "export": "models.exporting",
    "predict": "models.predicting",
    "import_clusters": "models.importing",
    "StudyResult": "result",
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
        return getattr(import_module(f"reseed.{_MODULES[name]}"), name)
    if name[:1].isupper() and name in (methods := import_module("reseed.methods")).__all__:
        return getattr(methods, name)
    raise AttributeError(f"module 'reseed' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted([*__getattr__("__all__"), "__all__", "__doc__", "__name__", "__version__"])
