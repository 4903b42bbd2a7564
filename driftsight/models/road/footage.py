"""Roadside frames, with their site, time, label and split."""

from dataclasses import dataclass, fields
from typing import Self

import numpy as np
from numpy.typing import NDArray

from driftsight.detectors.arrays import Floats
from driftsight.models.road.timeline import Flags, Indices

UNLABELLED, DRY, WET = -1, 0, 1
TRAIN, VALIDATION, TEST = SPLITS = ("train", "validation", "test")


@dataclass(frozen=True)
class Footage:
    """A row for each frame, sorted by site and then by time."""

    # Of Path.
    paths: NDArray[np.object_]
    sites: NDArray[np.str_]
    # Seconds since 1970, and how many seconds the site's clock is ahead of UTC.
    times: Floats
    offsets: Floats
    labels: NDArray[np.int8]
    # One of SPLITS, or empty.
    splits: NDArray[np.str_]

    def __len__(self) -> int:
        return len(self.times)

    def __getitem__(self, chosen: Flags | Indices) -> Self:
        return type(self)(*(getattr(self, field.name)[chosen] for field in fields(self)))

    @property
    def local_times(self) -> Floats:
        return self.times + self.offsets
