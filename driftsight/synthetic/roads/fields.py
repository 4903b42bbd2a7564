"""Smooth random fields, for clouds, stains and the course of a day."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

# Pictures have their colours first, and single precision: both make them quicker to shade.
Field = NDArray[np.floating[Any]]


def colour(*channels: float) -> Field:
    return np.array(channels, np.float32).reshape(3, 1, 1)


def ramp(values: Field, start: float, end: float) -> Field:
    """0 until `start`, and 1 from `end` on.

    >>> ramp(np.arange(5.0), 1, 3).tolist()
    [0.0, 0.0, 0.5, 1.0, 1.0]
    """
    return np.clip((values - start) / (end - start), 0, 1)


def mix(below: Field, above: Field | float, share: Field | float) -> Field:
    return below + (above - below) * share


class Waves:
    """A sum of plane waves about `length` long, with mean 0 and variance 1. It has a value at any point."""

    def __init__(self, rng: np.random.Generator, length: float, count: int = 12) -> None:
        numbers = 2 * np.pi / (length * np.geomspace(0.4, 2.5, count) * rng.uniform(0.85, 1.15, count))
        angles, phases = rng.uniform(0, 2 * np.pi, (2, count))
        self._waves = np.stack([numbers * np.cos(angles), numbers * np.sin(angles), phases], 1).tolist()

    def __call__(self, x: Field, y: Field | float = 0) -> Field:
        total = np.zeros_like(x)
        for along_x, along_y, phase in self._waves:
            total += np.sin(along_x * x + (along_y * y + phase))
        total *= (2 / len(self._waves)) ** 0.5
        return total
