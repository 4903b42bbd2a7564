"""Tells a camera's fault from a change in what it sees, by the pictures' properties."""

from driftsight.detectors.arrays import Floats
from driftsight.errors import Fault
from driftsight.features.properties import NAMES

BRIGHTNESS, SHARPNESS = NAMES.index("brightness"), NAMES.index("sharpness")
# Video's black is 16, not 0.
BLACK = 20
# Shares of the usual sharpness. Other content can be somewhat softer too, but not as soft as real blur.
SOFT, BLURRED = 0.92, 0.78
PLAIN_DEVIATIONS = 4


def picture_fault(usual: Floats, now: Floats, other_content: bool) -> Fault | None:
    """`other_content` says that the deepest tap moved most."""
    if not len(now):
        return None
    if now[BRIGHTNESS] < min(BLACK, usual[BRIGHTNESS] / 3):
        return "black"
    return "blurred" if now[SHARPNESS] < usual[SHARPNESS] * (BLURRED if other_content else SOFT) else None


def is_plainly_blurred(now: Floats, moved: Floats, wander: Floats) -> bool:
    """Sharpness barely follows the seasons, so it shows blur even where they have unsettled the features."""
    if not len(now):
        return False
    usual = now[SHARPNESS] - moved[SHARPNESS]
    return bool(now[SHARPNESS] < min(SOFT * usual, usual - PLAIN_DEVIATIONS * wander[SHARPNESS]))
