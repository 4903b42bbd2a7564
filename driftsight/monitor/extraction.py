"""Frames to features, in batches, with the bad ones set aside."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from driftsight.errors import BadFrameError, DriftsightError
from driftsight.features.frames import Content, Frame
from driftsight.monitor.results import Progress, Rejection

BATCH = 128

Extractor = Callable[[Sequence[Content]], list[np.ndarray | BadFrameError]]
Extracted = tuple[list[Frame], list[np.ndarray]]


def extract(extractor: Extractor, frames: Sequence[Frame]) -> list[np.ndarray | Rejection]:
    results = extractor([frame.content for frame in frames])
    return [
        Rejection(frame.id, result.reason, str(result)) if isinstance(result, BadFrameError) else result
        for frame, result in zip(frames, results, strict=True)
    ]


def usable_batches(extractor: Extractor, frames: Sequence[Frame], progress: Progress) -> Iterator[Extracted]:
    """Batches of good frames with their features. The others are reported to `progress`."""
    progress.begin("Reading frames", len(frames))
    any_usable = False
    for start in range(0, len(frames), BATCH):
        batch = frames[start : start + BATCH]
        usable, rows = [], []
        for frame, result in zip(batch, extract(extractor, batch), strict=True):
            if isinstance(result, Rejection):
                progress.skip(result)
            else:
                usable.append(frame)
                rows.append(result)
        progress.advance(len(batch))
        if usable:
            any_usable = True
            yield usable, rows
    if not any_usable:
        raise DriftsightError(f"None of the {len(frames)} frames could be used.")
