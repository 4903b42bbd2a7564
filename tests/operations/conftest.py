from tests.service.conftest import serve, topics

__all__ = ["serve", "topics"]
