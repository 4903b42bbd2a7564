import pytest

from driftsight import Monitor
from tests.console.conftest import browser, serve, visit  # noqa: F401
from tests.why.support import fitted


@pytest.fixture(scope="package")
def reference(model, tmp_path_factory):
    path = tmp_path_factory.mktemp("reference") / "muted.ref"
    fitted(model).save(path)
    return path


@pytest.fixture(scope="package")
def monitor(reference):
    return Monitor(reference)
