"""Whether neighbouring frames are alike, as in video, and how far that reaches."""

import numpy as np

from driftsight.detectors.arrays import Floats, Integers, as_floats

SAMPLED_PAIRS = 2000
# A smaller group's mean would swallow the very likeness that we look for.
SMALLEST_CLASS = 10
LEAST_CORRELATION = 0.02
# Less than this, as the seasons leave at any lag, takes little from what the frames are worth.
LASTING_CORRELATION = 0.05


def reach(features: Floats, order: Integers, classes: Integers) -> int:
    """The lag, in frames and to a power of two, from which frames in `order` are no longer alike.

    1 means independent. Likeness that comes from sharing a class does not count, so a folder of class
    folders is independent though its neighbours resemble each other.
    """
    rng = np.random.default_rng(0)
    class_means = _class_means(features, order, classes, rng)
    lag = 1
    while lag < len(order) // 2:
        # Lags up to the next power of two, since at any one of them a daily cycle may hide the weather.
        starts = rng.permutation(len(order) - 2 * lag + 1)[:SAMPLED_PAIRS]
        pairs = order[[starts, starts + rng.integers(lag, 2 * lag, len(starts))]]
        left, right = (features[rows] - class_means[classes[rows]] for rows in pairs)
        if not _alike(left, right, LEAST_CORRELATION if lag == 1 else LASTING_CORRELATION):
            break
        lag *= 2
    return lag


def share_between(features: Floats, rows: Integers, classes: Integers) -> float:
    """The share of a typical feature's variance that lies between the classes."""
    rng = np.random.default_rng(0)
    means = _class_means(features, rows, classes, rng)
    sample = rng.permutation(rows)[:SAMPLED_PAIRS]
    total, between = as_floats(features[sample]).var(axis=0), means[classes[sample]].var(axis=0)
    return float(np.mean(between[total > 0] / total[total > 0])) if total.any() else 0.0


def _class_means(features: Floats, usable: Integers, classes: Integers, rng: np.random.Generator) -> Floats:
    def mean_of(rows: Integers) -> Floats:
        mean: Floats = features[rng.permutation(rows)[: 5 * SAMPLED_PAIRS]].mean(axis=0, dtype=np.float64)
        return mean

    sizes = np.bincount(classes[usable])
    means = np.tile(mean_of(usable), (len(sizes), 1))
    for label in np.flatnonzero(sizes >= SMALLEST_CLASS):
        means[label] = mean_of(usable[classes[usable] == label])
    return means


def _alike(left: Floats, right: Floats, least: float) -> bool:
    variance = np.square(left).mean(axis=0) + np.square(right).mean(axis=0)
    varying = variance > 1e-12 * variance.max()
    if not varying.any():
        return False
    products = (2 * left[:, varying] * right[:, varying] / variance[varying]).mean(axis=1)
    return bool(products.mean() > max(least, 4 * products.std() / np.sqrt(len(products))))
