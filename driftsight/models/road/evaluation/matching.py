"""Matches predicted events with true ones, along the rows of frames that are sorted by site and time."""

from typing import NamedTuple, Self

import numpy as np

from driftsight.detectors.arrays import Floats
from driftsight.models.road.timeline import Flags, Indices

DETECTION_IOU = 0.2


class Spans(NamedTuple):
    """Stretches of consecutive flagged frames: each one's first row, and the row after its last."""

    starts: Indices
    stops: Indices

    @classmethod
    def of(cls, flags: Flags, run: Indices) -> Self:
        """
        >>> Spans.of(np.array([1, 1, 0, 1, 1], bool), np.array([0, 0, 0, 0, 1]))
        Spans(starts=array([0, 3, 4]), stops=array([2, 4, 5]))
        """
        joined = flags[1:] & flags[:-1] & (run[1:] == run[:-1])
        first, last = flags & ~np.r_[False, joined], flags & ~np.r_[joined, False]
        return cls(np.flatnonzero(first), np.flatnonzero(last) + 1)

    @property
    def lengths(self) -> Indices:
        return self.stops - self.starts

    def highest(self, scores: Floats) -> Floats:
        return np.maximum.reduceat(np.r_[scores, 0], np.column_stack(self).ravel())[::2]


class Counts(NamedTuple):
    found: int
    missed: int
    false: int

    @property
    def recall(self) -> float:
        return self.found / (self.found + self.missed) if self.found or self.missed else np.nan

    @property
    def f1(self) -> float:
        return 2 * self.found / max(2 * self.found + self.missed + self.false, 1)


class Matching(NamedTuple):
    true: Spans
    predicted: Spans
    # The pairs whose IoU is high enough, as indices into each.
    true_hits: Indices
    predicted_hits: Indices
    # For each true event, and for each predicted one.
    found: Flags
    false: Flags

    @classmethod
    def of(cls, true: Spans, predicted: Spans) -> Self:
        at_true, at_predicted = _overlapping(true, predicted)
        shared = np.minimum(true.stops[at_true], predicted.stops[at_predicted]) - np.maximum(
            true.starts[at_true], predicted.starts[at_predicted]
        )
        lengths = predicted.lengths[at_predicted]
        hit = shared / (true.lengths[at_true] + lengths - shared) > DETECTION_IOU
        found, false = np.zeros(len(true.starts), bool), predicted.lengths > 1
        found[at_true[hit]] = True
        false[at_predicted[hit | (shared == lengths)]] = False
        return cls(true, predicted, at_true[hit], at_predicted[hit], found, false)

    @property
    def counts(self) -> Counts:
        return Counts(int(self.found.sum()), int((~self.found).sum()), int(self.false.sum()))

    def froc(self, scores: Floats) -> tuple[Indices, Indices]:
        """The false and the found events that remain, as the bar for an event's score falls."""
        highest, detections = self.predicted.highest(scores), np.full(len(self.found), -np.inf)
        np.maximum.at(detections, self.true_hits, highest[self.predicted_hits])
        kinds = np.sort(highest[self.false]), np.sort(detections[self.found])
        bars = np.r_[np.inf, np.unique(np.concatenate(kinds))[::-1]]
        false, found = (np.asarray(len(kind) - np.searchsorted(kind, bars)) for kind in kinds)
        return false, found


def _overlapping(true: Spans, predicted: Spans) -> tuple[Indices, Indices]:
    """Every pair that shares a frame."""
    first = np.searchsorted(predicted.stops, true.starts, side="right")
    counts = np.searchsorted(predicted.starts, true.stops) - first
    at_true = np.repeat(np.arange(len(counts)), counts)
    return at_true, first[at_true] + np.arange(len(at_true)) - (counts.cumsum() - counts)[at_true]
