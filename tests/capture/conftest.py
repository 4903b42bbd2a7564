from tests.service.conftest import topics
from tests.wire.test_links import environment as object_store

__all__ = ["object_store", "topics"]
