"""The out-of-distribution score: the largest standardised log Mahalanobis distance over the taps."""

from typing import Self

import numpy as np

from driftsight.detectors.arrays import Fitted, Floats, StoredFloats

LEAST_SPREAD = 0.02


class MahalanobisScorer(Fitted):
    centre: StoredFloats
    spread: StoredFloats
    threshold: float

    @classmethod
    def fit(cls, held_out_log_radii: Floats, flag_rate: float) -> Self:
        centre = held_out_log_radii.mean(axis=0)
        spread = held_out_log_radii.std(axis=0).clip(LEAST_SPREAD)
        scores = ((held_out_log_radii - centre) / spread).max(axis=1)
        # Weibull's rule is the one whose quantile a new frame exceeds at the stated rate.
        threshold = float(np.quantile(scores, 1 - flag_rate, method="weibull"))
        return cls(centre=centre, spread=spread, threshold=round(threshold, 6))

    def standardise(self, log_radii: Floats) -> Floats:
        return (log_radii - self.centre) / self.spread

    def score(self, log_radii: Floats) -> Floats:
        """Larger is more unusual; the unit is a standard deviation of healthy frames."""
        scores: Floats = self.standardise(log_radii).max(axis=1)
        return scores
