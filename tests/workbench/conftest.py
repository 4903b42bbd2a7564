import threading

import pytest
from fastapi.testclient import TestClient

from driftsight.models.explain.subject import Subject
from driftsight.models.explain.workbench.app import build_app
from driftsight.models.explain.workbench.gallery import Gallery
from driftsight.models.explain.workbench.models import Model
from driftsight.models.explain.workbench.server import Workbench, listen
from driftsight.models.explain.workbench.worker import Worker
from tests.console.conftest import browser, visit  # noqa: F401
from tests.workbench.support import MARKUP, network, some_pictures


@pytest.fixture(scope="module")
def subjects():
    first, second, labels = network(0), network(1), ["cat", "dog", MARKUP]
    forwards = {"first": first, MARKUP: second, "black box": lambda inputs: first(inputs)}
    return [Subject(name, (16, 16), labels, forward) for name, forward in forwards.items()]


@pytest.fixture
def work(subjects):
    return Worker(Gallery(some_pictures(3)), [Model(subject) for subject in subjects])


@pytest.fixture
def client(work):
    return TestClient(build_app(work), base_url="http://127.0.0.1:8010")


@pytest.fixture
def serve(subjects):
    started = []

    def start(listed, models=subjects):
        bench = Workbench(listen(0), listed, models)
        started.append((bench, thread := threading.Thread(target=bench.run)))
        thread.start()
        return bench

    yield start
    for bench, thread in started:
        bench.stop()
        thread.join()
