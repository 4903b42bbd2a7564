"""The area under the ROC curve. Wet frames are the positives."""

import numpy as np
from scipy.special import ndtr, stdtrit

from driftsight.detectors.arrays import Floats
from driftsight.detectors.ood.separation import Roc
from driftsight.models.road.evaluation.delong import fewest_blocks
from driftsight.models.road.timeline import Flags, Indices

RESAMPLES = 1000


def roc(truth: Flags, scores: Floats) -> Roc:
    # `Roc` passes the low scores.
    return Roc.of(-scores[truth], -scores[~truth])


def auc(truth: Flags, scores: Floats) -> float:
    """The chance that a wet frame scores above a dry one, with ties as half. NaN without both.

    >>> auc(np.array([False, False, True, True]), np.array([1.0, 2.0, 2.0, 3.0]))
    0.875
    """
    return roc(truth, scores).auroc if truth.any() and not truth.all() else np.nan


def auc_interval(truth: Flags, scores: Floats, blocks: Indices) -> tuple[float, float]:
    """The 95% bootstrap interval from whole blocks, numbered from 0. NaN unless each class is in two."""
    if (fewest := fewest_blocks(truth, blocks)) < 2:
        return np.nan, np.nan
    order = np.argsort(scores)
    wet, dry = order[truth[order]], order[~truth[order]]
    below, up_to = (np.searchsorted(scores[dry], scores[wet], side) for side in ("left", "right"))
    wet_blocks, dry_blocks, count = blocks[wet], blocks[dry], blocks.max() + 1
    random, dry_sums = np.random.default_rng(0), np.zeros(len(dry) + 1, np.int64)
    areas: list[float] = []
    # A draw only weights the frames, so they are sorted once.
    while len(areas) < RESAMPLES:
        drawn = np.bincount(random.integers(count, size=count), minlength=count)
        np.cumsum(drawn[dry_blocks], out=dry_sums[1:])
        weights = drawn[wet_blocks]
        if pairs := weights.sum() * dry_sums[-1]:
            areas.append(weights @ (dry_sums[below] + dry_sums[up_to]) / (2 * pairs))
    # Plain percentiles are too close together for few blocks, so they are widened as t widens z.
    tail = ndtr(np.sqrt(fewest / (fewest - 1)) * stdtrit(fewest - 1, 0.025))
    low, high = np.quantile(areas, [tail, 1 - tail])
    return float(low), float(high)
