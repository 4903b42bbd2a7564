from tests.service.conftest import topics

__all__ = ["topics"]
