import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def private_environment(tmp_path_factory):
    """No test touches the developer's own cache or tracking server."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("RESEED_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
        patch.delenv("RESEED_CACHE_GB", raising=False)
        patch.delenv("MLFLOW_TRACKING_URI", raising=False)
        yield
