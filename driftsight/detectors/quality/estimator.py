"""From a window's frames to the quality that the served model probably had on them."""

from typing import Literal, NamedTuple, Self

import numpy as np

from driftsight.detectors.arrays import Fitted, Floats, StoredFloats

Harm = Literal["harmful", "harmless", "unknown"]


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


class QualityEstimator(Fitted):
    healthy: float
    tolerated_loss: float
    weights: StoredFloats
    error: float
    reach: float

    @classmethod
    def fit(cls, scores: Floats, qualities: Floats, tolerated_loss: float) -> Self:
        design = np.c_[np.ones(len(scores)), scores]
        weights = np.linalg.lstsq(design, qualities)[0]
        error = float(np.std(design @ weights - qualities))
        return cls(
            healthy=weights[0],
            tolerated_loss=tolerated_loss,
            weights=weights,
            error=error,
            reach=scores.max(),
        )

    def tallies(self, scores: Floats) -> Floats:
        return np.c_[self.weights[0] + scores @ self.weights[1:], scores.max(axis=1) > self.reach]

    def estimate(self, tally_sum: Floats, count: int) -> Estimate | None:
        """None if the window is beyond what the labelled frames can speak for."""
        value, beyond = (tally_sum / count).tolist()
        margin = 2 * self.error / count**0.5
        return None if beyond > 0.1 else Estimate(value, value - margin, value + margin)

    def verdict(self, estimate: Estimate | None) -> Harm:
        least = self.healthy - self.tolerated_loss
        if estimate is None or estimate.low < least <= estimate.high:
            return "unknown"
        return "harmful" if estimate.high < least else "harmless"
