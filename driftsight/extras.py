"""Libraries that the base install leaves out."""

from collections.abc import Iterator
from contextlib import contextmanager

from driftsight.errors import DriftsightError, first_line


@contextmanager
def needs_extra(extra: str, purpose: str) -> Iterator[None]:
    """Around the imports of an extra's libraries: if they fail, say how to install them."""
    try:
        yield
    except ImportError as error:
        raise DriftsightError(
            f"{purpose} needs the extra [{extra}] ({first_line(error)}). "
            f'In your clone of driftsight, run: pip install ".[{extra}]"'
        ) from None
