import pytest

from driftsight import Monitor, fit
from tests.outputs.support import WINDOW, usual_frames


@pytest.fixture(scope="package")
def watching():
    return Monitor(fit(usual_frames(1000, 0), window=WINDOW))
