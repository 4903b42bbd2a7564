"""Estimates the share of a window's frames that carry a change whose direction is known."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from driftsight.detectors.arrays import Floats, StoredFloats

# In deviations of healthy frames, of which this share lies further out.
FAR, HEALTHY_BEYOND = 2.33, 0.01


@dataclass
class Mixture:
    """Sums of the frames' places along the direction, on which healthy ones are near standard normal."""

    start: int
    direction: StoredFloats
    origin: float
    count: int = 0
    total: float = 0
    square_total: float = 0
    far: int = 0

    @classmethod
    def along(cls, change: Floats, level: Floats, position: slice, radius: float) -> Self:
        """A healthy frame lies `radius` from the level, spread evenly over the axes."""
        direction = change[position] / (np.linalg.norm(change[position]) or 1)
        direction *= np.sqrt(len(direction)) / radius
        return cls(int(position.start), direction.astype(np.float32), float(direction @ level[position]))

    def add(self, tally: Floats) -> float:
        place = float(tally[self.start : self.start + len(self.direction)] @ self.direction) - self.origin
        self.count += 1
        self.total += place
        self.square_total += place**2
        self.far += place > FAR
        return place

    @property
    def share(self) -> float:
        """If a share p of the frames is moved by d, their mean is p d, and their mean square 1 + p d^2.

        That is too low when frames are moved by unequal amounts, and then counting the far ones does better.
        """
        mean, excess = max(0, self.total / self.count), self.square_total / self.count - 1
        by_moments = mean**2 / max(excess, mean**2, 1 / self.count**0.5)
        return max(by_moments, (self.far / self.count - HEALTHY_BEYOND) / (1 - HEALTHY_BEYOND))
