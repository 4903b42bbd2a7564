"""All that is learned from healthy features: the axes, the OOD scorer and the drift detector."""

from itertools import accumulate, pairwise
from typing import Annotated, Self

import numpy as np
from pydantic import Field

from driftsight.detectors.arrays import Fitted, Floats, as_floats
from driftsight.detectors.drift import Batch, Verdict
from driftsight.detectors.folds import FOLDS, Folds
from driftsight.detectors.histograms import HistogramDetector
from driftsight.detectors.mahalanobis import MahalanobisScorer
from driftsight.detectors.shift import ShiftDetector
from driftsight.detectors.whitening import Whitener, radii_of
from driftsight.settings import DetectorOptions


class Baseline(Fitted):
    whiteners: list[Whitener]
    ood: MahalanobisScorer
    drift: Annotated[ShiftDetector | HistogramDetector, Field(discriminator="kind")]

    @classmethod
    def fit(
        cls,
        features: Floats,
        widths: list[int],
        folds: Folds,
        sizes: tuple[int, ...],
        options: DetectorOptions,
    ) -> Self:
        taps = _split(features[folds.rows], widths)
        # The final axes and each fold's have as many frames and the same ridge, so that new frames lie
        # as far out as held-out ones.
        for_axes = np.random.default_rng(0).permutation(len(folds.rows)) % FOLDS > 0
        whiteners = [Whitener.fit(tap, for_axes) for tap in taps]
        held_out = [
            [
                Whitener.fit(tap[~mask], ridge=final.ridge)(tap[mask])
                for final, tap in zip(whiteners, taps, strict=True)
            ]
            for mask in folds.held_out()
        ]
        ood = MahalanobisScorer.fit(np.vstack([radii_of(fold) for fold in held_out]), options.ood_rate)

        if options.detector == "thesis":
            return cls(whiteners=whiteners, ood=ood, drift=HistogramDetector.fit(taps[-1], options.threshold))

        fitted_on = [whiten(tap[for_axes]) for whiten, tap in zip(whiteners, taps, strict=True)]
        first, *others = (_batch([], whitened, ood) for whitened in [fitted_on, *held_out])
        drift = ShiftDetector.fit(first, others, folds, sizes, options.false_alarm_rate)
        return cls(whiteners=whiteners, ood=ood, drift=drift)

    @property
    def widths(self) -> list[int]:
        return [whitener.input_width for whitener in self.whiteners]

    def batch(self, features: Floats) -> Batch:
        taps = _split(features, self.widths)
        return _batch(taps, [whiten(tap) for whiten, tap in zip(self.whiteners, taps, strict=True)], self.ood)

    def assess(self, features: Floats) -> tuple[Floats, Floats]:
        """Each frame's OOD score, and its tally for the window."""
        batch = self.batch(features)
        return batch.tap_scores.max(axis=1), self.drift.tallies(batch)

    def judge(self, tally_sum: Floats, count: int) -> Verdict:
        return self.drift.judge(tally_sum / count, count, self.widths)


def _batch(features: list[Floats], whitened: list[Floats], ood: MahalanobisScorer) -> Batch:
    radii = radii_of(whitened)
    return Batch(features, whitened, radii, ood.tap_scores(radii))


def _split(features: Floats, widths: list[int]) -> list[Floats]:
    return [as_floats(features[:, start:end]) for start, end in pairwise(accumulate(widths, initial=0))]
