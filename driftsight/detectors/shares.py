"""Splits a frame's whitened offset among the positions of a tap's map.

Along a direction `d`, the offset is `d . whitened`. It is split evenly, and each position then gains or
loses what it adds to the pooled tap, to first order. So the shares always sum to the offset. Content that is
usual counts for little, since the whitening has shrunk the axes along which healthy frames differ.
"""

from collections.abc import Sequence

import numpy as np

from driftsight.detectors.arrays import Floats
from driftsight.detectors.whitening import Whitener

HEAT_SIDE = 64
# As a share of the picture's side. Single positions of the early taps are mostly noise.
SMOOTHING = 0.04
# In cells. It hides the grid of the coarse taps.
CELL_SMOOTHING = 0.4
# It keeps the order of the places, and leaves the middling ones cold.
CONTRAST = 3


def gains_in_mean(values: Floats, slope: Floats) -> Floats:
    """What each position adds beyond the average one. `values` has a row per position."""
    along = values.astype(np.float64) @ slope
    return np.asarray((along - along.mean()) / len(values))


def gains_in_maximum(values: Floats, slope: Floats, whitener: Whitener) -> Floats:
    """What a channel has above its usual peak goes to where it peaks. A missing peak has no place."""
    peaks = values.max(axis=0)
    at_peak = values == peaks
    along = at_peak / at_peak.sum(axis=0) @ (slope * (peaks - whitener.usual_features).clip(0))
    return np.asarray(along - along.mean())


def shares_on_grid(offset: float, gains: Floats, grid: tuple[int, int]) -> Floats:
    """Positions before the grid's, such as a class token, stand for the whole picture."""
    placed = gains[-grid[0] * grid[1] :].reshape(grid)
    return np.asarray(placed + (offset - placed.sum()) / placed.size)


def blend(shares: Sequence[Floats], weights: Sequence[float]) -> Floats:
    """One square map from 0 to 1. Each tap counts by its weight, however widely its shares scatter."""
    total = np.zeros((HEAT_SIDE, HEAT_SIDE))
    for cells, weight in zip(shares, weights, strict=True):
        smooth = _resampler(cells.shape[0]) @ cells @ _resampler(cells.shape[1]).T
        if smooth.std() > 1e-9 * np.abs(smooth).max():
            total += weight * (smooth - smooth.mean()) / smooth.std()
    return np.asarray(((total - total.min()) / (np.ptp(total) or 1)) ** CONTRAST)


def _resampler(cells: int) -> Floats:
    apart = (np.arange(HEAT_SIDE)[:, None] + 0.5) / HEAT_SIDE - (np.arange(cells) + 0.5) / cells
    weights = np.exp(-0.5 * np.square(apart / np.hypot(SMOOTHING, CELL_SMOOTHING / cells)))
    return np.asarray(weights / weights.sum(axis=1, keepdims=True))
