"""Where a stream has been lately, and the evidence that it has left there suddenly.

Each view gathers evidence by Page's cumulative sum. Its level follows the windows that came to nothing, so
slow change is followed, and a sudden one is not.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from driftsight.detectors.arrays import Floats, StoredFloats
from driftsight.detectors.calibration import limit_deviations
from driftsight.detectors.shift import ShiftDetector

LEVEL_MEMORY = 8
UNREST_MEMORY = 40
FIRST_DOUBT = 0.2
# A window that strays further than this beyond the allowance is followed only so far.
LARGEST_PULL = 2


@dataclass
class Level:
    """`mean` and `held_sum` are as wide as a shift, and the rest have a number per view."""

    mean: StoredFloats
    # The variance of the mean, where one frame's is 1.
    noise: StoredFloats
    # More of that, where a window's is 1: a stream may sit a little apart from its baseline from the start.
    doubt: StoredFloats
    # How many times the reference's variance this stream's windows have.
    unrest: StoredFloats
    # From 0 to 1, at which it raises the alarm.
    evidence: StoredFloats
    # What the windows since the evidence was last 0 will add, if it gets there again.
    held_sum: StoredFloats
    held_frames: StoredFloats
    held_windows: StoredFloats
    held_unrest: StoredFloats

    @classmethod
    def at_baseline(cls, detector: ShiftDetector) -> Self:
        views, shift = np.zeros(len(detector.view_widths)), np.zeros(sum(detector.view_widths), np.float32)
        return cls(
            shift,
            views + 1 / detector.frames,
            views + FIRST_DOUBT,
            views + 1,
            views,
            shift,
            views,
            views,
            views,
        )

    def deviations(self, shift: Floats, count: int, detector: ShiftDetector) -> Floats:
        """How far each view of a window strays, in this stream's healthy deviations."""
        as_if_from_baseline = (1 / count + 1 / detector.frames) / (1 / count + self.noise)
        from_level = detector.squares(shift - self.mean) * as_if_from_baseline
        # A return to the baseline, as when a lens is cleaned, is sudden but no drift.
        squares = np.minimum(from_level, detector.squares_from_baseline(shift))
        deviations = detector.deviations(squares, count)
        if not detector.reach:  # Where windows are unrelated, it tells much if they stray the same way.
            both = (deviations + self._agreement(shift, count, detector)) / np.sqrt(2)
            # A window that is past its own limit counts in full, even if it goes against those before it.
            alone = (self.held_windows == 0) | (deviations > np.maximum(both, limit_deviations(len(both))))
            deviations = np.where(alone, deviations, both)
        return np.asarray(deviations / np.sqrt(self.unrest.clip(1)))

    def _agreement(self, shift: Floats, count: int, detector: ShiftDetector) -> Floats:
        """How far a window strays in the direction of the held ones, in healthy deviations."""
        along = np.minimum(*(detector.by_view((shift - origin) * self.held_sum) for origin in (self.mean, 0)))
        # The level's own error is in every window, and is no agreement.
        per_frame = detector.squares_at(np.zeros_like(along), count) / (1 / count + 1 / detector.frames)
        along -= per_frame * (self.noise + self.doubt / count) * self.held_frames
        variance = detector.squares(self.held_sum) * detector.axis_variance(count)
        return np.asarray(along / np.sqrt(variance + 1e-300))

    def gather(self, steps: Floats) -> None:
        self.evidence = (self.evidence + steps).clip(0, 1)

    def follow(
        self,
        shift: Floats,
        count: int,
        deviations: Floats,
        allowance: float,
        strayed: bool,
        detector: ShiftDetector,
    ) -> None:
        """Hold a window back, and follow it in each view whose evidence has come to nothing."""
        scale, furthest = np.sqrt(self.unrest.clip(1)), allowance + LARGEST_PULL
        residual = shift - self.mean
        pull = detector.squares_at(furthest * scale, count) / (detector.squares(residual) + 1e-300)
        self.held_sum = self.held_sum + count * residual * detector.spread_out(np.sqrt(pull.clip(max=1)))
        self.held_frames, self.held_windows = self.held_frames + count, self.held_windows + 1
        # Only deviations on the far side count, and healthy ones are there half of the time.
        unrest = 2 * np.square(deviations.clip(0, furthest) * scale)
        # A window that strayed does not count, or a fault that keeps coming back would soon look usual.
        self.held_unrest = self.held_unrest + (self.unrest if strayed else unrest)

        settled = self.evidence == 0
        gain, slow_gain = (
            settled * (1 - (1 - 1 / memory) ** self.held_windows) for memory in (LEVEL_MEMORY, UNREST_MEMORY)
        )
        move = self.held_sum * detector.spread_out(gain / self.held_frames)
        self.mean = (self.mean + move).astype(np.float32)
        self.noise = np.square(1 - gain) * self.noise + np.square(gain) / self.held_frames
        self.doubt = np.square(1 - gain) * self.doubt
        self.unrest = self.unrest + slow_gain * (self.held_unrest / self.held_windows - self.unrest)
        self.forget(settled, detector)

    def forget(self, views: np.ndarray, detector: ShiftDetector) -> None:
        self.held_sum = np.where(detector.spread_out(views), 0, self.held_sum).astype(np.float32)
        self.evidence, self.held_frames, self.held_windows, self.held_unrest = (
            np.where(views, 0, held)
            for held in (self.evidence, self.held_frames, self.held_windows, self.held_unrest)
        )

    def move_to(self, shift: Floats, count: int) -> None:
        self.mean, self.noise = shift.astype(np.float32), np.full_like(self.noise, 1 / count)
