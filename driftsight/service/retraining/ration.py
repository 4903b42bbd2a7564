"""Shares a rate fairly among streams."""

BURST_SECONDS = 100


class Ration:
    """A token bucket. Once it is half empty, a stream that has had its share leaves the rest to others."""

    def __init__(self, rate: float) -> None:
        self._rate, self._burst = rate, max(1, rate * BURST_SECONDS)
        self._tokens, self._filled = self._burst, 0.0
        # When each of the streams that were served of late is next due. The longest ago comes first.
        self._due: dict[str, float] = {}

    def take(self, stream: str, cost: float, now: float) -> bool:
        self._tokens = min(self._burst, self._tokens + (now - self._filled) * self._rate)
        self._filled = now
        if self._tokens < 1 or (self._tokens < self._burst / 2 and now < self._due.get(stream, 0)):
            return False
        self._tokens -= cost
        self._due.pop(stream, None)
        while self._due and self._due[oldest := next(iter(self._due))] < now - BURST_SECONDS:
            del self._due[oldest]
        self._due[stream] = now + cost * (len(self._due) + 1) / self._rate
        return True
