import gc
import os
from pathlib import Path

import pytest
from hypothesis import settings

from reseed.memory import collect_garbage_rarely

TESTS = Path(__file__).parent

collect_garbage_rarely()

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


def pytest_collection_finish():
    gc.freeze()  # the libraries are loaded, and no collection need walk through them again


@pytest.fixture(scope="session", autouse=True)
def private_environment(tmp_path_factory):
    """No test touches the developer's own cache or tracking server."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("RESEED_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
        patch.delenv("RESEED_CACHE_GB", raising=False)
        patch.delenv("MLFLOW_TRACKING_URI", raising=False)
        yield


@pytest.fixture(scope="session", autouse=True)
def path_of_subprocesses():
    """They find the tests' own methods, and `sitecustomize`."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", f"{TESTS}{os.pathsep}{TESTS / 'startup'}", prepend=os.pathsep)
        yield
