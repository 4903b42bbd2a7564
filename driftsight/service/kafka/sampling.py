"""Thins out traffic that the replica cannot keep up with. Busy streams give up frames first."""

import math
from collections import Counter

import numpy as np

# The share that is kept falls from 1 at half of the greatest lag to this at all of it, and on from there.
SHARE_AT_LIMIT = 0.01
HALF_LIFE_SECONDS = 10
# A stream with less recent traffic is forgotten, and so is not thinned.
LEAST_COUNT = 0.5


class FairSampler:
    """For one thread."""

    def __init__(self, max_lag: float, most_streams: int) -> None:
        self._max_lag, self._most_streams = max_lag, most_streams
        self._recent: dict[str, float] = {}
        self._credit: dict[str, float] = {}
        self._ceiling = math.inf

    def adjust(self, lag: float, seconds_passed: float) -> None:
        fading = 0.5 ** (seconds_passed / HALF_LIFE_SECONDS)
        busiest = Counter(self._recent).most_common(self._most_streams)
        self._recent = {stream: count * fading for stream, count in busiest if count * fading >= LEAST_COUNT}
        self._credit = {stream: self._credit.get(stream, 1) for stream in self._recent}
        share = SHARE_AT_LIMIT ** min(max(0, 2 * lag / self._max_lag - 1), 2)
        self._ceiling = fair_ceiling(list(self._recent.values()), share)

    def keeps(self, stream: str) -> bool:
        count = self._recent[stream] = self._recent.get(stream, 0) + 1
        # Credit spaces the kept frames evenly, where chance would leave gaps.
        credit = self._credit.get(stream, 1) + min(1, self._ceiling / count)
        self._credit[stream] = credit - (credit >= 1)
        return credit >= 1


def fair_ceiling(counts: list[float], share: float) -> float:
    """The most that any stream may keep, so that all together keep `share`: max-min fairness.

    >>> fair_ceiling([10, 90, 900], 0.11)
    50.0
    """
    if share >= 1 or not counts:
        return math.inf
    ordered = np.sort([0, *counts])
    kept_at = np.cumsum(ordered) + ordered * np.arange(len(counts), -1, -1)
    return float(np.interp(share * kept_at[-1], kept_at, ordered))
