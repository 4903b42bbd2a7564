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
    extractor: Extractor, frames: Sequence[Frame], max_fps: float | None, last_slots: dict[str, int | None]
) -> list[np.ndarray | Rejection | None]:
    """A stream keeps its first usable frame in each slot of time. The others are None, and are not decoded.

    `last_slots` says where each stream stands, and is moved on.
    """
    results: list[np.ndarray | Rejection | None] = [None] * len(frames)
    while True:
        slots, wanted = last_slots.copy(), []
        for index, (frame, result) in enumerate(zip(frames, results, strict=True)):
            slot = slot_of(frame.time, max_fps)
            if not isinstance(result, Rejection) and (slot is None or slot != slots.get(frame.stream)):
                slots[frame.stream] = slot
                wanted += [index] * (result is None)
        for index, row in zip(wanted, extractor([frames[index].content for index in wanted]), strict=True):
            results[index] = Rejection.of(frames[index].id, row) if isinstance(row, BadFrameError) else row
        # A bad frame leaves its slot to the next.
        if not max_fps or not any(isinstance(results[index], Rejection) for index in wanted):
            last_slots.update(slots)
            return results


def usable_batches(
    extractor: Extractor, frames: Sequence[Frame], progress: Progress, max_fps: float | None = None
) -> Iterator[Extracted]:
    """Batches of good frames with their features. Bad ones are reported to `progress`."""
    progress.begin("Reading frames", len(frames))
    any_usable = False
    last_slots: dict[str, int | None] = {}
    for start in range(0, len(frames), BATCH):
        batch = frames[start : start + BATCH]
        usable, rows = [], []
        for frame, result in zip(batch, extract(extractor, batch, max_fps, last_slots), strict=True):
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
