import pytest

from tests.part_sources.wiki import Wiki


@pytest.fixture
def wiki():
    with Wiki() as running:
        yield running
