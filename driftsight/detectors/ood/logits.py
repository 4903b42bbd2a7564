"""Scores that read a classifier's logits and nothing else."""

from typing import Literal

import numpy as np

from driftsight.detectors.arrays import Floats
from driftsight.detectors.ood.contract import Scorable, Scorer
from driftsight.detectors.ood.head import LinearHead, log_sum_exp

# The thesis's grid. The first is what it settles on.
TEMPERATURES = (1000.0, 500.0, 200.0, 100.0, 50.0, 20.0, 10.0, 5.0, 2.0)


def softmax_doubt(logits: Floats, temperature: float = 1.0) -> Floats:
    """log((1 - p) / p) for the largest softmax probability p. It ranks as 1 - p, but never rounds to 0.

    >>> softmax_doubt(np.log([[0.5, 0.3, 0.2], [0.8, 0.1, 0.1]])).round(2) + 0
    array([ 0.  , -1.39])
    """
    ordered = np.partition(logits / temperature, -1, axis=1)
    return np.asarray(log_sum_exp(ordered[:, :-1]) - ordered[:, -1])


def logit_doubt(logits: Floats) -> Floats:
    return np.asarray(-logits.max(axis=1))


def energy(logits: Floats) -> Floats:
    return -log_sum_exp(logits)


class LogitScorer(Scorer):
    head: LinearHead

    def logits(self, batch: Scorable) -> Floats:
        return self.head.logits(batch.features[-1])


class MaxSoftmax(LogitScorer):
    """MSP, of Hendrycks and Gimpel (2017)."""

    kind: Literal["msp"] = "msp"

    def scores(self, batch: Scorable) -> Floats:
        return softmax_doubt(self.logits(batch))


class TemperatureScaling(LogitScorer):
    """MSP of logits / temperature: ODIN without its step."""

    kind: Literal["temperature"] = "temperature"
    temperature: float

    def scores(self, batch: Scorable) -> Floats:
        return softmax_doubt(self.logits(batch), self.temperature)

    @property
    def settings(self) -> str:
        return f"temperature {self.temperature:g}"


class MaxLogit(LogitScorer):
    """-max(logits), of Hendrycks et al. (2022)."""

    kind: Literal["max-logit"] = "max-logit"

    def scores(self, batch: Scorable) -> Floats:
        return logit_doubt(self.logits(batch))


class Energy(LogitScorer):
    """-log(sum(exp(logits))), of Liu et al. (2020)."""

    kind: Literal["energy"] = "energy"

    def scores(self, batch: Scorable) -> Floats:
        return energy(self.logits(batch))
