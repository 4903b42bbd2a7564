"""Finds where in a picture its distance from a baseline, or its part in a drift, comes from."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from driftsight.detectors.arrays import Floats, split_taps
from driftsight.detectors.baseline import Baseline
from driftsight.detectors.shares import blend, gains_in_maximum, gains_in_mean, shares_on_grid
from driftsight.errors import DriftsightError
from driftsight.features.decoding import decode
from driftsight.features.frames import Content
from driftsight.features.maps import MapEncoder, TapMap
from driftsight.monitor.reference import Reference

# A tap's weight grows by this power of e with each deviation of its OOD score.
WEIGHT_PER_DEVIATION = 0.5

# By the number of the tap.
Shares = dict[int, Floats]


class Direction(NamedTuple):
    """Per tap, a whitened direction, and how much the tap counts in the heat."""

    taps: list[Floats]
    weights: Floats

    @classmethod
    def of_frame(cls, whitened: list[Floats], baseline: Baseline) -> Self:
        scores = baseline.ood.tap_scores(np.array([np.linalg.norm(point) for point in whitened]))
        return cls(whitened, np.exp(WEIGHT_PER_DEVIATION * (scores - scores.max())))

    @classmethod
    def of_shift(cls, shift: Floats, baseline: Baseline) -> Self:
        detector = baseline.shift
        taps = [shift[detector.position_of(tap)] for tap in range(detector.taps)]
        return cls(taps, detector.excess(shift, detector.sizes[-1])[: detector.taps])

    def heat(self, shares: Shares) -> Floats:
        return blend(list(shares.values()), [float(self.weights[tap]) for tap in shares])


class Mapped(NamedTuple):
    features: Floats
    maps: dict[int, TapMap]
    time: float | None

    def whitened(self, baseline: Baseline) -> list[Floats]:
        batch, _ = baseline.assess(self.features[None], np.array([self.time], float))
        return [points[0] for points in batch.whitened]


class Locator:
    def __init__(self, reference: Reference) -> None:
        """Raises `DriftsightError` if the reference's features have no places."""
        if not (details := reference.contents.encoder):
            raise DriftsightError(
                "The reference was fitted on embeddings, which have no places in a picture. "
                "Heat maps need one that was fitted on images."
            )
        self._details, self._encoder = details, MapEncoder(reference.graph)
        self._properties = reference.contents.baseline.usual_properties
        placed = self.map(np.zeros((1, 1, 3), np.uint8)).maps
        self.placeless_taps = [name for tap, name in enumerate(details.taps) if tap not in placed]
        if not placed:
            raise DriftsightError(
                f"The reference's taps ({', '.join(details.taps)}) are vectors, or tokens that form no grid, "
                "and so have no places in a picture. Fit with --taps that name feature maps or patch tokens."
            )

    def map(self, content: Content, time: float | None = None) -> Mapped:
        pooled, maps = self._encoder.encode(decode(content, self._encoder.size, self._details.full_decoding))
        return Mapped(np.append(pooled, self._properties), maps, time)

    def shares(self, frame: Mapped, baseline: Baseline, directions: Sequence[Floats]) -> Shares:
        """Each tap's map sums to the product of its direction and the frame's whitened features."""
        steady, unrest, times = frame.features[None], 1.0, np.array([frame.time], float)
        if daily := baseline.daily:
            steady, unrest = daily.remove(steady, times), daily.unrest_of(steady, times)[0]
        pooled, shares = split_taps(steady, baseline.widths), {}
        for tap, (values, grid) in frame.maps.items():
            whitener, direction = baseline.whiteners[tap], directions[tap]
            slope = whitener.slope(pooled[tap][0], direction) / unrest
            if self._details.pooling == "max":
                gains = gains_in_maximum(values, slope, whitener)
            else:
                gains = gains_in_mean(values, slope)
            shares[tap] = shares_on_grid(float(whitener(pooled[tap])[0] @ direction), gains, grid)
        return shares
