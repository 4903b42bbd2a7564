"""A scorer with its threshold, as the reference stores it."""

from typing import Self

import numpy as np

from driftsight.detectors.arrays import Fitted, Floats
from driftsight.detectors.baseline import Baseline
from driftsight.detectors.ood.catalogue import AnyScorer
from driftsight.detectors.ood.class_mahalanobis import ClassMahalanobis
from driftsight.detectors.ood.contract import Scorable
from driftsight.detectors.ood.mahalanobis import Mahalanobis

# These keep rounding noise from counting where healthy frames all score the same.
LEAST_SPREAD = 1e-6
LEAST_THRESHOLD = 0.01


class OodFlag(Fitted):
    """With no arguments, it is the Mahalanobis score at each baseline's own threshold."""

    scorer: AnyScorer = Mahalanobis()
    centre: float = 0.0
    spread: float = 1.0
    threshold: float | None = None
    reason: str = ""

    @classmethod
    def calibrated(cls, scorer: AnyScorer, held_out_scores: Floats, rate: float, reason: str) -> Self:
        """All scores get one unit, deviations of healthy frames, so one histogram and rounding suit all."""
        centre, spread = float(held_out_scores.mean()), max(float(held_out_scores.std()), LEAST_SPREAD)
        # Weibull's rule is the one whose quantile a new frame exceeds at the stated rate.
        threshold = float(np.quantile((held_out_scores - centre) / spread, 1 - rate, method="weibull"))
        threshold = round(threshold, 6) if spread > LEAST_SPREAD else LEAST_THRESHOLD
        return cls(scorer=scorer, centre=centre, spread=spread, threshold=threshold, reason=reason)

    def scores(self, batch: Scorable) -> Floats:
        return (self.scorer.scores(batch) - self.centre) / self.spread

    def threshold_with(self, baseline: Baseline) -> float:
        """For batches that `baseline` made."""
        return baseline.ood.threshold if self.threshold is None else self.threshold

    def for_own_baseline(self) -> "OodFlag":
        """For a stream with a baseline of its own, whose frames the pooled classes do not describe."""
        return OodFlag() if isinstance(self.scorer, ClassMahalanobis) else self
