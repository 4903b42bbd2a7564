"""Tells a camera's fault from a change in what it sees, by the pictures' properties."""

import numpy as np

from driftsight.detectors.arrays import Floats
from driftsight.errors import Fault
from driftsight.features.properties import NAMES

BRIGHTNESS, SHARPNESS = NAMES.index("brightness"), NAMES.index("sharpness")
# Video's black is 16, not 0.
BLACK = 20
# Shares of the usual sharpness. Other content can be somewhat softer too, but not as soft as real blur.
SOFT, BLURRED = 0.92, 0.78
PLAIN_DEVIATIONS = 4
# A normal's deviation, in median deviations.
MEDIAN_DEVIATIONS = 1.4826


def picture_fault(usual: Floats, now: Floats, other_content: bool) -> Fault | None:
    """`other_content` says that the deepest tap moved most."""
    if not len(now):
        return None
    if now[BRIGHTNESS] < _black_below(usual):
        return "black"
    return "blurred" if now[SHARPNESS] < usual[SHARPNESS] * (BLURRED if other_content else SOFT) else None


def is_plainly_blurred(now: Floats, moved: Floats, wander: Floats) -> bool:
    """Sharpness barely follows the seasons, so it shows blur even where they have unsettled the features."""
    if not len(now):
        return False
    usual = now[SHARPNESS] - moved[SHARPNESS]
    return bool(now[SHARPNESS] < min(SOFT * usual, usual - PLAIN_DEVIATIONS * wander[SHARPNESS]))


def faulty_frames(properties: Floats, span: int) -> np.ndarray:
    """Which of a recording's frames are black or blurred, like most of the `span` frames around them."""
    from scipy.ndimage import median_filter  # Slow to import, and only fitting needs it.

    if not properties.shape[1]:
        return np.zeros(len(properties), bool)
    brightness, sharpness = (
        median_filter(properties[:, column], span | 1) for column in (BRIGHTNESS, SHARPNESS)
    )
    # From the sharp side alone, which a fault leaves as it was.
    usual, upper = np.quantile(sharpness, [0.6, 0.8])
    blurred = sharpness < min(SOFT * usual, usual - PLAIN_DEVIATIONS * MEDIAN_DEVIATIONS * (upper - usual))
    return np.asarray(blurred | (brightness < _black_below(np.median(properties, axis=0))))


def _black_below(usual: Floats) -> float:
    return float(min(BLACK, usual[BRIGHTNESS] / 3))
