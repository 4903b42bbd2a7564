import pytest

from driftsight.demo.process import ServiceProcess
from tests.service.topics import Topics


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


@pytest.fixture
def topics():
    with Topics.open() as opened:
        yield opened
