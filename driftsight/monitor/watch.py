"""A stream's alarm against one baseline, with when it began and why."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from driftsight.detectors.alarm import Alarm, Caution, Window
from driftsight.detectors.arrays import StoredFloats
from driftsight.detectors.baseline import Baseline, Means
from driftsight.detectors.level import LEVEL_MEMORY, Level
from driftsight.detectors.mixture import Mixture
from driftsight.monitor.explanation import Change, explain
from driftsight.monitor.faults import is_plainly_blurred, picture_fault
from driftsight.monitor.results import Why
from driftsight.monitor.windows import OpenWindow

# Healthy windows often bring this much evidence.
SLIGHT_EVIDENCE = 0.1
NEARLY_ALL = 0.8


@dataclass
class Watch:
    alarm: Alarm
    # Like the alarm's level and episode, for the pictures' properties.
    property_level: StoredFloats
    property_sum: StoredFloats
    episode_start: str | int | None = None
    why: Why | None = None

    @classmethod
    def quiet(cls, baseline: Baseline) -> Self:
        level = Level.at_baseline(baseline.shift)
        if baseline.last_shift is not None:
            level.move_to(baseline.last_shift, baseline.last_frames)
        return cls(Alarm(level), *np.zeros((2, len(baseline.usual_properties))))

    @property
    def onset(self) -> str | int | None:
        return self.episode_start if self.alarm.raised else None

    def mixture(self, baseline: Baseline) -> Mixture | None:
        change, detector = self.alarm.change(), baseline.shift
        if change is None or self.alarm.evidence < SLIGHT_EVIDENCE:
            return None
        tap, level = self.alarm.leading_view % detector.taps, self.alarm.level.mean
        # Slow change may have made the frames scatter more than the baseline's.
        radius = float(np.exp(max(0, level[tap - detector.taps]) * baseline.ood.spread[tap]))
        return Mixture.along(change, level, detector.position_of(tap), radius)

    def is_all_faulty(self, window: OpenWindow, means: Means) -> bool:
        if window.frozen or not window.mixture or window.mixture.share < NEARLY_ALL:
            return window.frozen
        usual = means.properties - means.property_shift + self.property_level
        return picture_fault(usual, means.properties, other_content=False) is not None

    def weigh(
        self,
        window: OpenWindow,
        start: str | int,
        means: Means,
        drift: bool,
        caution: Caution,
        baseline: Baseline,
        tap_names: list[str],
    ) -> None:
        alarm, frames_before, was_raised = self.alarm, self.alarm.episode_frames, self.alarm.raised
        moved = means.property_shift - self.property_level
        faulty = window.frozen or (
            drift and is_plainly_blurred(means.properties, moved, baseline.property_wander)
        )
        alarm.weigh(Window(means.shift, window.count, drift, faulty), caution, baseline.shift)
        if alarm.raised and alarm.calm_windows:
            return  # Until it clears, the alarm keeps its reason.

        if alarm.episode_frames != frames_before + window.count or not frames_before:
            self.episode_start, self.property_sum = (
                self.episode_start if was_raised else start,
                np.zeros_like(moved),
            )
        self.property_sum = self.property_sum + window.count * moved
        if alarm.evidence < SLIGHT_EVIDENCE:
            self.property_level = self.property_level + moved / LEVEL_MEMORY

        self.why = None
        shift = alarm.change()
        if shift is not None and (alarm.raised or (drift and (faulty or not alarm.stale))):
            frames, usual = alarm.episode_frames, means.properties - moved
            change = Change(shift, self.property_sum / frames, frames, usual, means.properties, slow=False)
            self.why = explain(change, window, baseline, tap_names)
        elif drift:
            usual = means.properties - means.property_shift
            change = Change(
                means.shift, means.property_shift, window.count, usual, means.properties, alarm.stale
            )
            self.why = explain(change, window, baseline, tap_names)
