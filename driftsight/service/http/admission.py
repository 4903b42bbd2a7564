"""Decides which HTTP requests are turned away under overload."""

from collections import Counter, deque
from collections.abc import Iterator
from contextlib import contextmanager

from driftsight.service.http.bodies import BusyError

MOST_IN_HAND = 128
REMEMBERED = 8192


class Admission:
    """Half of the places are kept for streams that send less than the average. For one event loop."""

    def __init__(self) -> None:
        self._in_hand = 0
        self._recent: deque[int] = deque()
        self._counts: Counter[int] = Counter()

    def check(self, stream: str | None) -> None:
        """Before the body is read. `stream` is None if only the body can tell."""
        sender = hash(stream)
        self._remember(sender)
        sends_much = self._counts[sender] * len(self._counts) >= len(self._recent)
        if self._in_hand >= (MOST_IN_HAND // 2 if sends_much else MOST_IN_HAND):
            raise BusyError

    @contextmanager
    def place(self) -> Iterator[None]:
        if self._in_hand >= MOST_IN_HAND:
            raise BusyError
        self._in_hand += 1
        try:
            yield
        finally:
            self._in_hand -= 1

    def _remember(self, sender: int) -> None:
        self._recent.append(sender)
        self._counts[sender] += 1
        if len(self._recent) > REMEMBERED:
            oldest = self._recent.popleft()
            self._counts[oldest] -= 1
            if not self._counts[oldest]:
                del self._counts[oldest]
