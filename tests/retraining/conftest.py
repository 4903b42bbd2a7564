import time

import pytest

from driftsight import Monitor
from driftsight.service.storage import open_storage
from tests.retraining.support import Receiver
from tests.service.conftest import serve, topics
from tests.service.test_state import bucket

__all__ = ["bucket", "serve", "topics"]


@pytest.fixture
def wait(monkeypatch):
    """Moves this process's clock on."""
    real, skipped = time.time, []
    monkeypatch.setattr(time, "time", lambda: real() + sum(skipped))
    return skipped.append


@pytest.fixture
def storage(tmp_path):
    return open_storage(str(tmp_path / "state"))


@pytest.fixture(scope="session")
def vector_monitor(embedding_reference):
    return Monitor(embedding_reference)


@pytest.fixture
def receiver():
    with Receiver() as started:
        yield started
