import pytest

from driftsight import Frame, fit
from driftsight.demo.process import ServiceProcess
from tests.service.topics import Topics
from tests.support import WINDOW, logits, picture


@pytest.fixture
def serve(tmp_path, reference, request):
    """Starts real services that share one state folder."""
    if "topics" in request.fixturenames:  # The broker must outlast them.
        request.getfixturevalue("topics")
    started = []

    def start(*arguments, reference=reference):
        shared = ["--reference", reference, "--state", tmp_path / "state", "--checkpoint-seconds", 0.2]
        started.append(ServiceProcess(tmp_path / f"service{len(started)}.log", *shared, *arguments))
        return started[-1]

    yield start
    for service in started:
        service.stop()


@pytest.fixture(scope="session")
def answered_reference(model, tmp_path_factory):
    """Fitted with the served model's outputs."""
    path = tmp_path_factory.mktemp("reference") / "gate.ref"
    frames = [Frame(seed, picture(seed), output=logits(seed)) for seed in range(400)]
    fit(frames, encoder=model, window=WINDOW, precision="float32").save(path)
    return path


@pytest.fixture
def topics():
    with Topics.open() as opened:
        yield opened
