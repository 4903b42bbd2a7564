"""The multi-tap Mahalanobis score, plus the relative Mahalanobis distance of Ren et al. (2021).

An unseen class often lies between known ones, where one Gaussian over all frames finds nothing amiss.
"""

from typing import Literal, NamedTuple, Self

import numpy as np

from driftsight.detectors.arrays import Fitted, Floats, Integers, StoredFloats
from driftsight.detectors.ood.contract import Scorable, Scorer, unit_length
from driftsight.detectors.ood.training import Training

# Added to each variance within the classes, as a share of their mean.
RIDGE = 0.5
LEAST_VARIANCE = 1e-10
# What a deviation of the relative distance counts, against one of the Mahalanobis score.
WEIGHT = 0.6
# In squared deviations. It keeps rounding noise from counting where the reference does not vary.
LEAST_SPREAD = 0.1


class ClassDistances(Fitted):
    """The squared Mahalanobis distance to each class, less that to all frames.

    The two differ only along the axes that the class means span, so no others are kept.
    """

    mean: StoredFloats
    axes: StoredFloats
    class_means: StoredFloats
    total_variances: StoredFloats

    @classmethod
    def fit(cls, features: Floats, classes: Integers) -> Self:
        from scipy.linalg import cholesky, solve_triangular  # Slow to import, and only fitting needs it.

        points = unit_length(features)
        mean = points.mean(axis=0)
        points -= mean
        _, classes, counts = np.unique(classes, return_inverse=True, return_counts=True)
        means = np.array([points[classes == index].mean(axis=0) for index in range(len(counts))])
        points -= means[classes]
        within = points.T @ points / len(points)
        within[np.diag_indices_from(within)] += RIDGE * within.diagonal().mean() + LEAST_VARIANCE
        root = cholesky(within, lower=True)
        whitened = solve_triangular(root, means.T, lower=True)
        span, between, _ = np.linalg.svd(whitened * np.sqrt(counts / len(points)), full_matrices=False)
        axes = np.ascontiguousarray(solve_triangular(root.T, span))
        return cls(mean=mean, axes=axes, class_means=means @ axes, total_variances=1 + between**2)

    def __call__(self, features: Floats) -> Floats:
        points = (unit_length(features) - self.mean) @ self.axes
        shared = np.square(points) @ (1 - 1 / self.total_variances)
        own = np.square(self.class_means).sum(axis=1) - 2 * points @ self.class_means.T
        return np.asarray(shared[:, None] + own)


class CrossCheck(NamedTuple):
    """From frames that were held out: each one's class term, and how often the nearest class was right."""

    class_terms: Floats
    accuracy: float


class ClassMahalanobis(Scorer):
    kind: Literal["class-mahalanobis"] = "class-mahalanobis"
    distances: ClassDistances
    centre: float
    spread: float

    @classmethod
    def fit(cls, training: Training) -> tuple[Self, CrossCheck]:
        distances = ClassDistances.fit(*training.labelled())
        nearest, right = np.empty(len(training.fold)), 0
        for mask in training.held_out():
            features, classes = training[~mask].labelled()
            held_out = ClassDistances.fit(features, classes)(training.taps[-1][mask])
            nearest[mask] = held_out.min(axis=1)
            right += np.sum(np.unique(classes)[held_out.argmin(axis=1)] == training.classes[mask])
        scorer = cls(distances=distances, centre=nearest.mean(), spread=max(nearest.std(), LEAST_SPREAD))
        return scorer, CrossCheck(scorer._class_terms(nearest), right / len(nearest))

    def scores(self, batch: Scorable) -> Floats:
        nearest = self.distances(batch.features[-1]).min(axis=1)
        return np.asarray(batch.tap_scores.max(axis=1) + self._class_terms(nearest))

    def _class_terms(self, nearest: Floats) -> Floats:
        return WEIGHT * (nearest - self.centre) / self.spread
