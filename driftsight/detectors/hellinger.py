"""The Hellinger distance: 0 for equal distributions, 1 for disjoint ones."""

import numpy as np

from driftsight.detectors.arrays import Floats


def between_histograms(p: Floats, q: Floats) -> Floats:
    """H = sqrt(sum((sqrt(p) - sqrt(q))^2) / 2), over bin masses on the last axis.

    Equation 4.4 of Garcea's thesis (2023). Empty bins need no filler.

    >>> between_histograms(np.array([0.5, 0.5, 0.0]), np.array([0.0, 0.5, 0.5])).round(4).item()
    0.7071
    """
    distance: Floats = np.sqrt(np.square(np.sqrt(p) - np.sqrt(q)).sum(axis=-1) / 2)
    return distance


def between_normals(squared_shift: float) -> float:
    """H = sqrt(1 - exp(-shift^2 / 8)), for normals of unit variance whose means lie `shift` apart.

    >>> round(between_normals(1.0), 4)
    0.3428
    """
    return float(np.sqrt(-np.expm1(-squared_shift / 8)))
