"""All that is learned from one stream's healthy features, or from those of all streams together."""

from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from driftsight.detectors.arrays import Fitted, Floats, StoredFloats, as_floats, split_taps
from driftsight.detectors.class_shares import ClassShares
from driftsight.detectors.daily import DailyCycle
from driftsight.detectors.drift import Batch, Verdict
from driftsight.detectors.folds import FOLDS, Folds
from driftsight.detectors.footage import Footage
from driftsight.detectors.histograms import HistogramDetector
from driftsight.detectors.mahalanobis import MahalanobisScorer
from driftsight.detectors.shift import ShiftDetector
from driftsight.detectors.whitening import Whitener, radii_of
from driftsight.settings import DetectorOptions

CHUNK = 1024


class Means(NamedTuple):
    """The parts of a window's mean tally."""

    shift: Floats
    properties: Floats
    # Less what the baseline expects at that time of day.
    property_shift: Floats
    bins: Floats


class Baseline(Fitted):
    """A row of features holds the taps side by side and then, for pictures, their properties."""

    footage: Footage
    daily: DailyCycle | None
    whiteners: list[Whitener]
    ood: MahalanobisScorer
    shift: ShiftDetector
    thesis: HistogramDetector | None
    usual_properties: StoredFloats
    # The deviation of a full window's mean.
    property_wander: StoredFloats
    # Where a dated recording ended, which is where its stream goes on if it was changing slowly.
    last_shift: StoredFloats | None = None
    last_frames: int = 0
    # Of the served model's predictions, if enough frames had one.
    classes: ClassShares | None = None

    @classmethod
    def fit(
        cls,
        features: Floats,
        widths: list[int],
        folds: Folds,
        footage: Footage,
        sizes: tuple[int, ...],
        options: DetectorOptions,
        times: Floats | None = None,
        rank: int | None = None,
    ) -> Self:
        """`times`, one per row of `features`, ask for a daily cycle. `rank` limits the axes that are kept."""
        rows = as_floats(features[folds.rows])
        cycle = None if times is None else DailyCycle.fit(rows, times[folds.rows], folds.held_out())
        daily, rows = cycle or (None, rows)
        taps, properties = split_taps(rows, widths), rows[:, sum(widths) :]

        # The final axes and each fold's have as many frames and the same ridge, so that new frames lie
        # as far out as held-out ones.
        for_axes = np.random.default_rng(0).permutation(len(rows)) % FOLDS > 0
        whiteners = [Whitener.fit(tap, for_axes, rank=rank) for tap in taps]
        held_out = [
            [
                Whitener.fit(tap[~mask], ridge=final.ridge, rank=rank)(tap[mask])
                for final, tap in zip(whiteners, taps, strict=True)
            ]
            for mask in folds.held_out()
        ]
        ood = MahalanobisScorer.fit(np.vstack([radii_of(fold) for fold in held_out]), options.ood_rate)
        fitted_on = [whiten(tap[for_axes]) for whiten, tap in zip(whiteners, taps, strict=True)]
        first, *others = (_batch([], whitened, ood) for whitened in [fitted_on, *held_out])
        usual = properties.mean(axis=0, dtype=np.float64)
        return cls(
            footage=footage,
            daily=daily,
            whiteners=whiteners,
            ood=ood,
            shift=ShiftDetector.fit(first, others, folds, sizes, options.false_alarm_rate),
            thesis=HistogramDetector.fit(taps[-1], options.threshold)
            if options.detector == "thesis"
            else None,
            usual_properties=usual,
            property_wander=_wander(properties - usual, folds, sizes[-1]) + 0.002 * np.abs(usual) + 1e-9,
        )

    @cached_property
    def widths(self) -> list[int]:
        return [whitener.input_width for whitener in self.whiteners]

    @cached_property
    def width(self) -> int:
        return sum(self.widths)

    def batch(self, features: Floats) -> Batch:
        return self.assess(features)[0]

    def shift_of(self, features: Floats, times: Floats | None) -> Floats:
        parts = (slice(start, start + CHUNK) for start in range(0, len(features), CHUNK))
        sums = (
            self.assess(features[part], None if times is None else times[part])[1].sum(axis=0)
            for part in parts
        )
        return self.means(np.sum(list(sums), axis=0), len(features)).shift

    def assess(self, features: Floats, times: Floats | None = None) -> tuple[Batch, Floats]:
        """The frames as scorers see them, and each one's tally for the window. Unknown times are NaN."""
        widths, steady = self.widths, features
        if self.daily:
            steady = self.daily.remove(features, np.full(len(features), np.nan) if times is None else times)
        taps = split_taps(steady, widths)
        batch = _batch(
            taps, [whiten(tap) for whiten, tap in zip(self.whiteners, taps, strict=True)], self.ood
        )
        parts = [
            self.shift.tallies(batch),
            features[:, self.width :],
            steady[:, self.width :] - self.usual_properties,
            *([self.thesis.tallies(batch)] if self.thesis else []),
        ]
        if self.daily:
            batch = batch._replace(features=split_taps(features, widths))
        return batch, np.concatenate(parts, axis=1, dtype=np.float64)

    def means(self, tally_sum: Floats, count: int) -> Means:
        ends = np.cumsum([sum(self.shift.view_widths), *[len(self.usual_properties)] * 2])
        return Means(*np.split(tally_sum / count, ends))

    def judge(self, means: Means, count: int) -> Verdict:
        if self.thesis:
            return Verdict(self.thesis.distance(means.bins), self.thesis.threshold, self.shift.taps - 1)
        return self.shift.judge(means.shift, count)

    def threshold_at(self, count: int) -> float:
        return self.thesis.threshold if self.thesis else self.shift.threshold_at(count)


def _batch(features: list[Floats], whitened: list[Floats], ood: MahalanobisScorer) -> Batch:
    radii = radii_of(whitened)
    return Batch(features, whitened, radii, ood.tap_scores(radii))


def _wander(centred: Floats, folds: Folds, size: int) -> Floats:
    if not centred.size:
        return np.empty(0)
    rng = np.random.default_rng(0)
    means = np.vstack([folds.window_weights(mask, size, rng) @ centred[mask] for mask in folds.held_out()])
    return np.asarray(np.sqrt(np.square(means).mean(axis=0)))
