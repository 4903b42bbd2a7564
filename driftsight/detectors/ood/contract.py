"""What every OOD scorer gives and takes."""

from abc import abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Protocol, Self

import numpy as np

from driftsight.detectors.arrays import Fitted, Floats


class Scorable(Protocol):
    """The part of a `Batch` that scorers read: an array, or a column, per tap, with the deepest last."""

    @property
    def features(self) -> list[Floats]: ...

    @property
    def tap_scores(self) -> Floats: ...


class Scorer(Fitted):
    @abstractmethod
    def scores(self, batch: Scorable) -> Floats:
        """One finite number per frame, whatever else is in the batch. Larger is more unusual."""

    @property
    def settings(self) -> str:
        """What was chosen for it, in words."""
        return ""


@dataclass(frozen=True)
class Sample:
    """Many frames, kept to fit or compare scorers on."""

    features: list[Floats]
    tap_scores: Floats

    @classmethod
    def join(cls, batches: Iterable[Scorable]) -> Self:
        # The rest of each batch is larger than this, and is let go of at once.
        features, tap_scores = zip(*((batch.features, batch.tap_scores) for batch in batches), strict=True)
        return cls([np.concatenate(tap) for tap in zip(*features, strict=True)], np.concatenate(tap_scores))

    def __len__(self) -> int:
        return len(self.tap_scores)

    def __getitem__(self, rows: slice | np.ndarray) -> Self:
        return type(self)([tap[rows] for tap in self.features], self.tap_scores[rows])


def doubles(numbers: Floats) -> Floats:
    """In single precision, a frame's score would depend on the size of its batch."""
    return numbers.astype(np.float64, copy=False)


def unit_length(features: Floats) -> Floats:
    features = doubles(features)
    return np.asarray(features / (np.linalg.norm(features, axis=1, keepdims=True) + 1e-300))
