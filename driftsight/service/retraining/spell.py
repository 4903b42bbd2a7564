"""Knows a change again when it returns, as night does, or when its alarm flaps."""

import time
from dataclasses import dataclass
from datetime import timedelta
from typing import Self

import numpy as np

from driftsight.detectors.arrays import StoredFloats

# The cosine between two changes of one kind.
ALIKE = 0.5


@dataclass(frozen=True)
class Spell:
    """A stream's last change that advised retraining. Times are by the service's clock."""

    baseline: str
    change: StoredFloats
    noticed: float
    last_seen: float

    def returns_as(self, later: Self, longest_pause: timedelta) -> bool:
        if later.baseline != self.baseline or time.time() - self.last_seen > longest_pause.total_seconds():
            return False
        sizes = np.linalg.norm(self.change) * np.linalg.norm(later.change)
        return bool(self.change @ later.change > ALIKE * sizes)
