"""What every drift detector gives and takes.

A detector turns each frame into a *tally*, a row of numbers, and judges a window by the mean of its
tallies. So an open window is one running sum, whatever its size or the reference's.
"""

from typing import NamedTuple

from driftsight.detectors.arrays import Floats


class Batch(NamedTuple):
    """Frames in the forms that detectors draw on. Each field has one array, or one column, per tap."""

    features: list[Floats]
    whitened: list[Floats]
    radii: Floats
    tap_scores: Floats


class Verdict(NamedTuple):
    distance: float
    threshold: float
    tap: int
