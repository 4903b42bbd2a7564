"""Labels from an ensemble, for frames that have none."""

from collections.abc import Sequence

import numpy as np

from driftsight.detectors.arrays import Floats
from driftsight.models.road.timeline import Flags, Indices, majority

MEMBERS = 3
FALSE_POSITIVE_RATE = 0.1
SMOOTHING_FRAMES = 5
WEIGHTS = (0.2, 0.9)


def pseudo_labels(scores: Sequence[Floats], known_dry: Flags, run: Indices) -> Flags:
    """Each member's threshold passes a tenth of the dry frames that it has not learned from."""
    votes = [each > np.quantile(each[known_dry], 1 - FALSE_POSITIVE_RATE, method="higher") for each in scores]
    return majority(np.mean(votes, axis=0) > 0.5, run, SMOOTHING_FRAMES)


def round_weights(rounds: int) -> list[float]:
    """
    >>> [round(weight, 2) for weight in round_weights(4)]
    [0.2, 0.43, 0.67, 0.9]
    """
    return [float(weight) for weight in np.linspace(*WEIGHTS, rounds)]
