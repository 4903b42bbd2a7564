"""The default drift detector: the Hellinger distance between normals fitted to window and reference.

Each tap has two views. *Position* is the mean of the whitened features, and *spread* the mean of their
log radius. Each view's squared shift is scaled so that all limits coincide, and the largest is reported.
"""

from typing import Literal, Self

import numpy as np

from driftsight.detectors.arrays import Fitted, Floats, StoredFloats
from driftsight.detectors.calibration import joint_limits
from driftsight.detectors.drift import Batch, Verdict
from driftsight.detectors.folds import Folds
from driftsight.detectors.hellinger import between_normals

# One wild frame is an outlier, not drift, so radii are capped at this quantile of the healthy ones.
CAP_QUANTILE = 0.998
# The cap rises while one frame moves a window by less than this share of its healthy wander. Windows
# of video wander as far as single frames do, and under a low cap could never pass their limit.
HARMLESS_PULL = 0.15
# Position finds most drift first, so spread gets less of the false-alarm budget.
SPREAD_MARGIN = 1.5


class ShiftDetector(Fitted):
    kind: Literal["shift"] = "shift"
    typical_radius: StoredFloats
    largest_radius: StoredFloats
    # Frames that the axes were fitted on lie closer in than new ones; replaying them is no drift.
    closest_healthy: StoredFloats
    sizes: tuple[int, ...]
    limits: StoredFloats

    @classmethod
    def fit(
        cls, fitted_on: Batch, held_out: list[Batch], folds: Folds, sizes: tuple[int, ...], rate: float
    ) -> Self:
        """`sizes` are the window sizes to calibrate, rising to the full one."""
        rng = np.random.default_rng(0)
        radii = np.vstack([batch.radii for batch in held_out])
        widths = [points.shape[1] for points in fitted_on.whitened]
        typical = np.sqrt(np.square(radii).mean(axis=0)).clip(1)

        def healthy_shifts(size: int, cap: Floats) -> Floats:
            means = [
                folds.window_weights(mask, size, rng) @ _tallies(batch, typical, cap).astype(np.float32)
                for mask, batch in zip(folds.held_out(), held_out, strict=True)
            ]
            return _squared_shifts(np.vstack(means), widths)

        cap = np.quantile(radii, CAP_QUANTILE, axis=0).clip(1)
        wander = np.sqrt(healthy_shifts(sizes[-1], cap)[:, : len(widths)].mean(axis=0)) * typical
        cap = np.maximum(cap, HARMLESS_PULL * sizes[-1] * wander)

        limits = []
        for size in sizes:
            joint = joint_limits(healthy_shifts(size, cap), rate, folds.independent_windows(size))
            limits.append(joint * np.repeat([1, SPREAD_MARGIN], len(widths)))
        return cls(
            typical_radius=typical,
            largest_radius=cap,
            closest_healthy=fitted_on.tap_scores.mean(axis=0).clip(max=0),
            sizes=sizes,
            limits=np.array(limits),
        )

    def tallies(self, batch: Batch) -> Floats:
        return _tallies(batch, self.typical_radius, self.largest_radius)

    def judge(self, mean_tally: Floats, count: int, widths: list[int]) -> Verdict:
        taps = len(widths)
        position, spread = mean_tally[:-taps], mean_tally[-taps:]
        shift = np.concatenate([position, spread - spread.clip(self.closest_healthy, 0)])
        limits = self._limits_at(count)
        excess = _squared_shifts(shift[None], [width + 1 for width in widths])[0] / limits
        return Verdict(
            distance=between_normals(_common_limit(limits) * excess.max()),
            threshold=self.threshold_at(count),
            tap=int(excess.argmax()) % taps,
        )

    def threshold_at(self, count: int) -> float:
        return between_normals(_common_limit(self._limits_at(count)))

    def _limits_at(self, count: int) -> Floats:
        logs = [np.interp(np.log(count), np.log(self.sizes), view) for view in np.log(self.limits).T]
        limits: Floats = np.exp(logs) * max(1, self.sizes[0] / count)
        return limits


def _common_limit(limits: Floats) -> float:
    """The limit that all views are scaled to: the median tap's position."""
    return float(np.median(limits[: len(limits) // 2]))


def _tallies(batch: Batch, typical_radius: Floats, largest_radius: Floats) -> Floats:
    scales = largest_radius / np.maximum(batch.radii, largest_radius) / typical_radius
    positions = [points * scales[:, tap, None] for tap, points in enumerate(batch.whitened)]
    return np.concatenate([*positions, batch.tap_scores], axis=1)


def _squared_shifts(mean_tallies: Floats, widths: list[int]) -> Floats:
    """One column per view: the positions, then the spreads."""
    starts = np.cumsum([0, *widths, *[1] * (len(widths) - 1)])
    return np.add.reduceat(np.square(mean_tallies, dtype=np.float64), starts, axis=1)
