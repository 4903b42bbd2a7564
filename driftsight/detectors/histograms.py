"""The drift detector of Garcea's thesis (2023, section 4.2): last tap, histograms, a fixed threshold."""

from typing import Self

import numpy as np

from driftsight.detectors.arrays import Fitted, Floats, StoredFloats
from driftsight.detectors.drift import Batch
from driftsight.detectors.hellinger import between_histograms

BINS = 10


class HistogramDetector(Fitted):
    """The mean, over features, of the Hellinger distance between window and reference histograms."""

    low: StoredFloats
    high: StoredFloats
    expected: StoredFloats
    threshold: float

    @classmethod
    def fit(cls, last_tap: Floats, threshold: float) -> Self:
        low, high = last_tap.min(axis=0), last_tap.max(axis=0)
        expected = _bin_membership(last_tap, low, high).mean(axis=0)
        return cls(low=low, high=high, expected=expected, threshold=threshold)

    def tallies(self, batch: Batch) -> Floats:
        membership = _bin_membership(batch.features[-1], self.low, self.high)
        return membership.reshape(len(membership), -1).astype(np.float64)

    def distance(self, mean_tally: Floats) -> float:
        return float(between_histograms(mean_tally.reshape(self.expected.shape), self.expected).mean())


def _bin_membership(features: Floats, low: Floats, high: Floats) -> np.ndarray:
    """Equal bins over the reference's range, and one more on each side for values beyond it."""
    inside = np.floor((features - low) / np.where(high > low, high - low, 1) * BINS).clip(0, BINS - 1)
    bins = np.select([features < low, features > high], [-1, BINS], inside)
    membership: np.ndarray = bins[..., None] == np.arange(-1, BINS + 1)
    return membership
