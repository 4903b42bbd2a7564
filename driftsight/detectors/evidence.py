"""How much evidence of a sudden change one window brings."""

from dataclasses import dataclass
from math import log

import numpy as np

from driftsight.detectors.arrays import Floats
from driftsight.detectors.calibration import limit_deviations
from driftsight.detectors.shift import ShiftDetector

# The next five are in least changes. Weather moves a camera's windows for days on end, the seasons move
# them the further the longer they are, and a stale stream is known to be on the move.
FOR_WEATHER, FOR_EACH_DAY, FOR_STALENESS = 2, 0.2, 0.5
# What the allowance grows by over each least duration that evidence takes to build.
IMPATIENCE = 0.4
# A window this far from the level did not get there slowly.
LEAP = 1.5
MOST_DAYS = 10
# Three thirds must make a whole.
ROUNDING = 1 + 1e-9


@dataclass(frozen=True)
class Caution:
    """What a window must show, which the false-alarm budget sets."""

    # The chance of a false alarm that this window may use up.
    hazard: float
    # In healthy deviations.
    least_change: float
    # The time that it covers.
    days: float
    # The most evidence that it can bring, which sets the least duration.
    largest_step: float

    def allowance(self, detector: ShiftDetector, stale: bool) -> float:
        """The deviations that are put down to chance."""
        outdoors = FOR_WEATHER + FOR_EACH_DAY * min(self.days, MOST_DAYS) if detector.reach else 0
        return self.least_change * (1 + outdoors + FOR_STALENESS * stale)


@dataclass(frozen=True)
class Window:
    shift: Floats
    count: int
    drift: bool
    # A fault of the camera, which counts in full whatever the features make of it.
    faulty: bool = False


def leaps(deviations: Floats, allowance: float) -> np.ndarray:
    return deviations > max(LEAP * allowance, limit_deviations(len(deviations)))


def steps(
    window: Window,
    deviations: Floats,
    leapt: np.ndarray,
    waited: Floats,
    allowance: float,
    caution: Caution,
    detector: ShiftDetector,
) -> Floats:
    """Each view's evidence, as a share of what raises the alarm. It has built for `waited` windows."""
    related_windows = max(1, detector.reach / (2 * window.count))
    # A cumulative sum with allowance k passes h by chance once in about exp(2 k h) unrelated windows.
    needed = log(len(deviations) / caution.hazard) / (2 * allowance) * related_windows
    # A change that is long in convincing is a slow one, which the level must be free to follow.
    growth = 1 + IMPATIENCE * waited * caution.largest_step / related_windows
    found = (deviations - allowance * growth) / needed
    # But not one that leapt and stays.
    found = np.where(leapt, found.clip(caution.largest_step / (2 * related_windows)), found)
    if window.faulty:
        found[: detector.taps] = np.inf
    return np.asarray(np.minimum(found, caution.largest_step) * ROUNDING)
