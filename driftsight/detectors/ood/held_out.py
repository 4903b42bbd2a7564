"""Mahalanobis scores of healthy frames, as they would be for frames that the baseline had not seen."""

import numpy as np

from driftsight.detectors.arrays import Floats
from driftsight.detectors.mahalanobis import MahalanobisScorer
from driftsight.detectors.ood.training import Training
from driftsight.detectors.whitening import Whitener, radii_of


def held_out_mahalanobis(training: Training) -> Floats:
    """Against the baseline itself, which was fitted on them, these frames would score too low."""
    radii = np.empty((len(training.fold), len(training.taps)))
    for mask in training.held_out():
        radii[mask] = radii_of([Whitener.fit(tap[~mask])(tap[mask]) for tap in training.taps])
    return np.asarray(MahalanobisScorer.fit(radii, flag_rate=0.5).tap_scores(radii).max(axis=1))
