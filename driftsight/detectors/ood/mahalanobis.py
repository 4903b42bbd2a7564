"""The multi-tap Mahalanobis score, after Lee et al. (2018), with one Gaussian per tap and no classes."""

from typing import Literal

import numpy as np

from driftsight.detectors.arrays import Floats
from driftsight.detectors.ood.contract import Scorable, Scorer


class Mahalanobis(Scorer):
    """The largest standardised log radius. It holds nothing, so it follows any stream's own baseline."""

    kind: Literal["mahalanobis"] = "mahalanobis"

    def scores(self, batch: Scorable) -> Floats:
        return np.asarray(batch.tap_scores.max(axis=1))
