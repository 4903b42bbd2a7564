"""The loss of quality as a blend of lines in one or two terms. A few kinds of drift can support no more."""

from typing import NamedTuple

import numpy as np

from driftsight.detectors.arrays import Floats, Integers

# How strongly the blend favours the lines that fit best.
FAVOUR = 5
RIDGE = 1e-3


class Candidates(NamedTuple):
    # A row for each line, with its two terms. A line in one term names it twice.
    pairs: Integers
    # How much each line counts before any is tried.
    trust: Floats


def fit_trend(terms: Floats, losses: Floats, candidates: Candidates) -> Floats:
    """A slope for each term, from a row of terms and a loss for each condition."""
    pairs = candidates.pairs
    squares = (terms.T @ terms)[pairs[:, :, None], pairs[:, None, :]]
    squares += np.eye(2) * (RIDGE * squares + 1e-9)
    lines = np.linalg.solve(squares, (losses @ terms)[pairs, None])[..., 0]
    # Distance from the healthy frames never does good on the whole.
    lines[lines.max(axis=1) <= 0] = 0
    foretold = (terms[:, pairs] * lines).sum(axis=-1).clip(0)
    errors = np.square(foretold - losses[:, None]).sum(axis=0) + 1e-12
    weights = candidates.trust * (errors.min() / errors) ** FAVOUR
    return np.bincount(pairs.ravel(), (lines * weights[:, None]).ravel(), terms.shape[1]) / float(
        weights.sum()
    )
