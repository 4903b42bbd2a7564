"""When a window closes: after a number of frames, or a stretch of event time."""

from collections import Counter
from datetime import timedelta
from typing import Self

import numpy as np

from driftsight.detectors.arrays import Fitted
from driftsight.features.frames import Frame

# A period with fewer frames stays open into the next, so that even a very slow stream is judged.
FEWEST_IN_PERIOD = 5
MOST_WITHOUT_TIMES = 1000
# To fit a baseline.
FEWEST_FRAMES, FEWEST_WINDOWS = 20, 2


class Windowing(Fitted):
    # For a duration, the largest window that has a threshold of its own; larger ones share it.
    frames: int
    seconds: float | None = None
    max_fps: float | None = None

    @classmethod
    def plan(cls, window: int | timedelta, reference: list[Frame], max_fps: float | None = None) -> Self:
        if isinstance(window, int):
            return cls(frames=window, max_fps=max_fps)
        seconds = window.total_seconds()
        # More frames in the same time are no more independent, so the reference's own rate sets the size.
        counts = Counter(
            (frame.stream, frame.time // seconds) for frame in reference if frame.time is not None
        )
        usual = np.median(list(counts.values())) if counts else min(len(reference) // 5, MOST_WITHOUT_TIMES)
        frames = max(FEWEST_IN_PERIOD, int(min(usual, len(reference) // 2)))
        return cls(frames=frames, seconds=seconds, max_fps=max_fps)

    @property
    def fewest_to_fit(self) -> int:
        return max(FEWEST_FRAMES, FEWEST_WINDOWS * self.frames)

    @property
    def fewest_judged(self) -> int:
        return FEWEST_IN_PERIOD if self.seconds else (self.frames + 1) // 2

    @property
    def calibrated_sizes(self) -> tuple[int, ...]:
        sizes = [self.frames, self.frames // 2, max(1, self.frames // 8)]
        while sizes[-1] > self.fewest_judged:
            sizes.append(sizes[-1] // 4)
        return tuple(sorted(set(sizes)))

    def is_full(self, count: int, clock_stuck: bool) -> bool:
        if self.seconds:
            return clock_stuck and count >= max(self.frames, MOST_WITHOUT_TIMES)
        return count >= self.frames

    def period(self, time: float | None) -> int | None:
        """Periods are counted from 1970, so that all streams and replicas agree on them."""
        return int(time // self.seconds) if self.seconds and time is not None else None


def slot_of(time: float | None, max_fps: float | None) -> int | None:
    """Under a limit on frames per second, a stream keeps one frame per slot."""
    return int(time * max_fps) if max_fps and time is not None else None
