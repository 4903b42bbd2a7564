"""Frames to features, in batches, with the bad ones and those over the rate limit set aside."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from driftsight.errors import BadFrameError, DriftsightError
from driftsight.features.frames import Content, Frame
from driftsight.monitor.results import Progress, Rejection
from driftsight.monitor.windowing import slot_of

BATCH = 128

Extractor = Callable[[Sequence[Content]], list[np.ndarray | BadFrameError]]
Extracted = tuple[list[Frame], list[np.ndarray]]


def extract(
    extractor: Extractor, frames: Sequence[Frame], max_fps: float | None, last_times: dict[str, float]
) -> list[np.ndarray | Rejection | None]:
    """A stream keeps its first usable frame in each slot of time. The others are None, and are not decoded.

    `last_times` holds the time of each stream's last kept frame, and is moved on.
    """
    results: list[np.ndarray | Rejection | None] = [None] * len(frames)
    while True:
        times: dict[str, float] = {}
        wanted = []
        for index, (frame, result) in enumerate(zip(frames, results, strict=True)):
            last = times.get(frame.stream, last_times.get(frame.stream))
            if not isinstance(result, Rejection) and not _comes_second(frame.time, last, max_fps):
                if max_fps and frame.time is not None:
                    times[frame.stream] = frame.time
                wanted += [index] * (result is None)
        for index, row in zip(wanted, extractor([frames[index].content for index in wanted]), strict=True):
            results[index] = Rejection.of(frames[index].id, row) if isinstance(row, BadFrameError) else row
        # A bad frame leaves its slot to the next.
        if not max_fps or not any(isinstance(results[index], Rejection) for index in wanted):
            last_times.update(times)
            return results


def _comes_second(time: float | None, last: float | None, max_fps: float | None) -> bool:
    if not max_fps or time is None or last is None:
        return False
    return time >= last and slot_of(time, max_fps) == slot_of(last, max_fps)


def usable_batches(
    extractor: Extractor, frames: Sequence[Frame], progress: Progress, max_fps: float | None = None
) -> Iterator[Extracted]:
    """Batches of good frames with their features. Bad ones are reported to `progress`."""
    progress.begin("Reading frames", len(frames))
    any_usable = False
    last_times: dict[str, float] = {}
    for start in range(0, len(frames), BATCH):
        batch = frames[start : start + BATCH]
        usable, rows = [], []
        for frame, result in zip(batch, extract(extractor, batch, max_fps, last_times), strict=True):
            if isinstance(result, Rejection):
                progress.skip(result)
            elif result is not None:
                usable.append(frame)
                rows.append(result)
        progress.advance(len(batch))
        if usable:
            any_usable = True
            yield usable, rows
    if not any_usable:
        raise DriftsightError(f"None of the {len(frames)} frames could be used.")
