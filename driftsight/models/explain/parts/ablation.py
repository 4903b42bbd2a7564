"""From a part's map to its mask, the drop of the class's score without it, and the map of all parts."""

import numpy as np
from numpy.typing import NDArray

from driftsight.detectors.arrays import Floats
from driftsight.models.explain.subject import GREY

MASK_PERCENTILE = 83


def mask_of(heat: Floats) -> NDArray[np.bool_]:
    """The hottest 17% of the pixels. Those with no heat stay out, or a cold map would mask them all."""
    return np.asarray((heat >= np.percentile(heat, MASK_PERCENTILE)) & (heat > 0))


def ablated(pixels: NDArray[np.uint8], mask: NDArray[np.bool_]) -> NDArray[np.uint8]:
    return np.where(mask[..., None], np.uint8(GREY), pixels)


def drop(before: float, after: float) -> float:
    """The share of the score that was lost. It is negative if the score rose."""
    return 1 - after / before if before else 0.0


def combined(maps: Floats, drops: Floats) -> Floats:
    """The sum of the maps, each weighted by its drop over the drops' L1 norm."""
    return np.tensordot(drops / (np.abs(drops).sum() or 1), maps, 1)
