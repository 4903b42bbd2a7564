from tests.service.conftest import topics
from tests.service.test_state import bucket

__all__ = ["bucket", "topics"]
