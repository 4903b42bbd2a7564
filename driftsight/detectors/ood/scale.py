"""SCALE, of Xu et al. (2024): the energy of features that are scaled by how evenly they fire."""

from typing import Literal

import numpy as np

from driftsight.detectors.arrays import Floats
from driftsight.detectors.ood.contract import Scorable, Scorer, doubles
from driftsight.detectors.ood.head import LinearHead, log_sum_exp

PERCENTILE = 85


class Scale(Scorer):
    """Features are multiplied by exp(their sum / the sum of those above the percentile)."""

    kind: Literal["scale"] = "scale"
    head: LinearHead

    def scores(self, batch: Scorable) -> Floats:
        features = doubles(batch.features[-1])
        # The method assumes a ReLU. With negative features in the sums, the ratio would have no bound.
        active = features.clip(0)
        below = min(round(active.shape[1] * PERCENTILE / 100), active.shape[1] - 1)
        strongest = np.partition(active, below, axis=1)[:, below:].sum(axis=1)
        ratio = active.sum(axis=1) / (strongest + 1e-300)
        return -log_sum_exp(self.head.logits(features * np.exp(ratio)[:, None]))
