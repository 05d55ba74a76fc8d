"""Which clustering can you trust, and which rare groups does it lose?"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from reseed.home import provide_cache_folders

if TYPE_CHECKING:
    from reseed.methods import *  # noqa: F403
    from reseed.notebook import run_study as run_study
    from reseed.results.exporting import export as export
    from reseed.results.importing import import_clusters as import_clusters
    from reseed.results.predicting import predict as predict

FUNCTIONS = {
    "run_study": "notebook",
    "export": "results.exporting",
    "predict": "results.predicting",
    "import_clusters": "results.importing",
}

provide_cache_folders()


def __getattr__(name: str) -> Any:
    # scikit-learn and numba take a second to import, which `reseed --help` must not wait for.
    if name in FUNCTIONS:
        return getattr(import_module(f"reseed.{FUNCTIONS[name]}"), name)
    if name[:1].isupper():
        return getattr(import_module("reseed.methods"), name)
    raise AttributeError(f"module 'reseed' has no attribute {name!r}")
