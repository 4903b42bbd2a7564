"""A linear classifier on the last tap, which gives the logits."""

from functools import cached_property
from typing import Self

import numpy as np

from driftsight.detectors.arrays import Fitted, Floats, Integers, StoredFloats
from driftsight.detectors.ood.contract import doubles

# The weights' L2 penalty against the summed loss, for features of unit variance on average.
PENALTY = 100.0
MOST_STEPS = 200


class LinearHead(Fitted):
    weights: StoredFloats
    bias: StoredFloats

    @classmethod
    def fit(cls, features: Floats, classes: Integers, count: int) -> Self:
        """Multinomial logistic regression. `classes` holds numbers below `count`."""
        from scipy.optimize import minimize  # Slow to import, and only fitting needs it.

        mean = features.mean(axis=0, dtype=np.float64)
        points = features - mean
        scale = float(np.sqrt(np.vdot(points, points) / points.size)) or 1.0
        points /= scale
        truth = (np.arange(len(classes)), classes)

        def loss_and_gradient(flat: Floats) -> tuple[float, Floats]:
            weights, bias = flat[count:].reshape(-1, count), flat[:count]
            logits = points @ weights + bias
            log_shares = logits - log_sum_exp(logits)[:, None]
            errors = np.exp(log_shares)
            errors[truth] -= 1
            loss = PENALTY * np.vdot(weights, weights) / 2 - log_shares[truth].sum()
            return float(loss), np.append(errors.sum(axis=0), points.T @ errors + PENALTY * weights)

        start = np.zeros((points.shape[1] + 1) * count)
        best = minimize(
            loss_and_gradient, start, jac=True, method="L-BFGS-B", options={"maxiter": MOST_STEPS}
        )
        weights = best.x[count:].reshape(-1, count) / scale
        return cls(weights=weights, bias=best.x[:count] - mean @ weights)

    @cached_property
    def _double_weights(self) -> Floats:
        return doubles(self.weights)

    def logits(self, features: Floats) -> Floats:
        return np.asarray(doubles(features) @ self._double_weights + self.bias)


def log_sum_exp(logits: Floats) -> Floats:
    top = logits.max(axis=1)
    return np.asarray(top + np.log(np.exp(logits - top[:, None]).sum(axis=1)))
