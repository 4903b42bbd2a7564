"""Whether two AUCs on the same frames differ.

DeLong, DeLong and Clarke-Pearson (1988), with Obuchowski's (1997) variance for frames that come in blocks.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, stdtr

from driftsight.detectors.arrays import Floats
from driftsight.models.road.timeline import Flags, Indices


class Difference(NamedTuple):
    auc: float
    standard_error: float
    # Two-sided. NaN unless each class is in two blocks or more.
    p: float


def placements(truth: Flags, scores: Floats) -> Floats:
    """For each frame, the share of the other class that it is rightly ordered with. Ties are half.

    >>> placements(np.array([False, False, True, True]), np.array([1.0, 2.0, 2.0, 3.0])).tolist()
    [1.0, 0.75, 0.75, 1.0]
    """
    levels, ranks = np.unique(scores, return_inverse=True)
    wet, dry = (np.bincount(ranks[chosen], minlength=len(levels)) for chosen in (truth, ~truth))
    wet_below, dry_below = ((counts.cumsum() - counts / 2) / counts.sum() for counts in (wet, dry))
    return np.asarray(np.where(truth, dry_below[ranks], 1 - wet_below[ranks]))


def delong(truth: Flags, first: Floats, second: Floats, blocks: Indices) -> Difference:
    """The second AUC less the first. With a block for each frame, this is DeLong's own test."""
    gains = placements(truth, second) - placements(truth, first)
    gain, count, fewest = float(gains[truth].mean()), blocks.max() + 1, fewest_blocks(truth, blocks)
    if fewest < 2:
        return Difference(gain, np.nan, np.nan)
    sums, variance = [], 0.0
    for chosen in (truth, ~truth):
        sums.append(np.bincount(blocks[chosen], gains[chosen] - gain, count) / chosen.sum())
        variance += sums[-1] @ sums[-1] / (1 - 1 / _holding(chosen, blocks))
    error = float(np.sqrt(variance + 2 * (sums[0] @ sums[1]) / (1 - 1 / count)))
    if not error:
        return Difference(gain, error, float(not gain))
    # A variance from a few blocks is itself unsure, which Student's t allows for.
    tail = ndtr(-abs(gain) / error) if count == len(truth) else stdtr(fewest - 1, -abs(gain) / error)
    return Difference(gain, error, float(2 * tail))


def fewest_blocks(truth: Flags, blocks: Indices) -> int:
    """How many blocks hold the class that is in fewer."""
    return min(_holding(truth, blocks), _holding(~truth, blocks))


def _holding(chosen: Flags, blocks: Indices) -> int:
    return int(np.count_nonzero(np.bincount(blocks[chosen])))
