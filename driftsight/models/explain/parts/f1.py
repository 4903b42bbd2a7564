"""The calibrated F1 of Siblini et al., "Master your Metrics with Calibration" (2020)."""

import numpy as np
from numpy.typing import NDArray

from driftsight.detectors.arrays import Floats

# One share for every part, so that rare and common parts, and classes with few and many, compare.
REFERENCE_SHARE = 0.5


def calibrated_f1(
    truth: NDArray[np.int64], named: NDArray[np.int64], parts: int, share: float = REFERENCE_SHARE
) -> Floats:
    """Each part's F1 against the rest, had it made up `share` of the examples. 0 for an absent part.

    >>> calibrated_f1(np.array([0, 0, 1, 1]), np.array([0, 1, 1, 1]), 2).round(2).tolist()
    [0.67, 0.8]
    """
    each = np.arange(parts)[:, None]
    present, said = truth == each, named == each
    recall = (said & present).sum(1) / np.maximum(present.sum(1), 1)
    false_rate = (said & ~present).sum(1) / np.maximum((~present).sum(1), 1)
    return np.asarray(2 * recall / (1 + recall + false_rate * (1 - share) / share))
