"""Frames and events counted by site, by hour, or all together."""

from typing import NamedTuple

import numpy as np

from driftsight.models.road.evaluation.auc import auc
from driftsight.models.road.evaluation.matching import Matching
from driftsight.models.road.evaluation.predictions import Predictions
from driftsight.models.road.timeline import DAY, Flags


class Tally(NamedTuple):
    """A share of nothing is NaN."""

    camera_days: int
    frames: int
    wet_frames: int
    auc: float
    true_positive_rate: float
    false_positive_rate: float
    found_events: int
    missed_events: int
    false_events: int


def tallies(frames: Predictions, threshold: float, matching: Matching, keys: np.ndarray) -> dict[str, Tally]:
    """For the frames of each key. An event counts where it starts."""
    names, groups, sizes = np.unique(keys, return_inverse=True, return_counts=True)
    true, predicted = groups[matching.true.starts], groups[matching.predicted.starts]
    kinds = true[matching.found], true[~matching.found], predicted[matching.false]
    events = np.column_stack([np.bincount(kind, minlength=len(names)) for kind in kinds]).tolist()
    members, days = np.split(np.argsort(groups, kind="stable"), sizes.cumsum()[:-1]), frames.periods(DAY)
    made = {}
    for name, rows, counts in zip(names, members, events, strict=True):
        wet, scores = frames.wet[rows], frames.scores[rows]
        rates = _share(scores[wet] >= threshold), _share(scores[~wet] >= threshold)
        made[str(name)] = Tally(
            len(np.unique(days[rows])), len(rows), int(wet.sum()), auc(wet, scores), *rates, *counts
        )
    return made


def _share(flags: Flags) -> float:
    return float(flags.mean()) if len(flags) else np.nan
