"""Fits one baseline, for `fit` and for a stream that learns its own."""

import numpy as np

from driftsight.detectors.arrays import Floats
from driftsight.detectors.baseline import Baseline
from driftsight.detectors.cadence import Cadence, steps_along
from driftsight.detectors.daily import DAY
from driftsight.detectors.folds import Folds
from driftsight.detectors.footage import Footage, Suspect
from driftsight.monitor.healthy import Healthy
from driftsight.monitor.ordering import plan_folds
from driftsight.monitor.windowing import Windowing
from driftsight.settings import DetectorOptions

# A stream's own baseline keeps this many axes per tap, so that hundreds of them fit in memory.
STREAM_RANK = 65
# Each time of day must be seen twice, to be fitted on one day and checked on another.
FEWEST_DAYS = 1.9


def fit_baseline(
    healthy: Healthy,
    suspects: list[Suspect],
    options: DetectorOptions,
    rank: int | None = None,
    stride: int = 1,
) -> tuple[Baseline, Folds]:
    """With a `stride`, the frames are every so-manyth burst of a longer recording."""
    windowing, streams = Windowing.plan(options.window, healthy.frames), list(healthy.by_stream().values())
    folds, ordering = plan_folds(
        healthy.features, healthy.rows, healthy.frames, windowing.frames, options, stride
    )
    taps = healthy.features[:, : sum(healthy.widths)]
    steps = np.concatenate([steps_along(taps, stream.rows) for stream in streams])
    gaps = np.concatenate([np.diff(() if stream.times is None else stream.times) for stream in streams])
    cadence = Cadence.fit(steps, gaps, windowing.frames)
    footage = Footage(frames=len(healthy.frames), ordering=ordering, cadence=cadence, suspects=suspects)

    times: Floats | None = None
    if ordering.consecutive and (known := healthy.times) is not None and np.ptp(known) >= FEWEST_DAYS * DAY:
        window_seconds = windowing.seconds or windowing.frames * float(np.mean(gaps.clip(max=DAY))) / stride
        if window_seconds < DAY:
            times = np.zeros(len(healthy.features))
            times[healthy.rows] = known
    sizes = windowing.calibrated_sizes
    return Baseline.fit(healthy.features, healthy.widths, folds, footage, sizes, options, times, rank), folds
