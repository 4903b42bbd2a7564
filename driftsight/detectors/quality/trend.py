"""The loss of quality as a blend of lines in one term each. A few kinds of drift can support no more."""

import numpy as np

from driftsight.detectors.arrays import Floats

# How strongly the blend favours the lines that fit best.
FAVOUR = 5


def fit_trend(terms: Floats, losses: Floats, trust: Floats) -> Floats:
    """A slope for each term, from a row of terms and a loss for each condition.

    `trust` says how much each term counts before any is tried.
    """
    slopes = (losses @ terms / (np.square(terms).sum(axis=0) + 1e-9)).clip(0)
    errors = np.square(terms * slopes - losses[:, None]).sum(axis=0) + 1e-12
    weights = trust * (errors.min() / errors) ** FAVOUR
    return np.asarray(slopes * weights / weights.sum())
