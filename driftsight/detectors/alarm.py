"""The sustained alarm, which pages, and the stale notice, which does not."""

from dataclasses import dataclass
from math import log
from typing import NamedTuple

import numpy as np

from driftsight.detectors.arrays import Floats, StoredFloats
from driftsight.detectors.calibration import scale_level
from driftsight.detectors.level import LEVEL_MEMORY, Level
from driftsight.detectors.shift import ShiftDetector

# The allowance grows by this many least changes over each least duration that evidence takes to build.
IMPATIENCE = 0.4
# These are in least changes. Weather moves a camera's windows for days on end, the seasons move them the
# further the longer they are, and a stale stream is known to be on the move.
FOR_WEATHER, FOR_EACH_DAY, FOR_STALENESS = 2, 0.2, 0.5
MOST_DAYS = 10
LEAP = 1.5
WINDOWS_TO_CLEAR = 3
# Of the change that raised the alarm. A window with less of it left counts towards clearing.
CLEARED_REMAINDER = 1 / 3
# A window beyond this many least changes still strays, whichever way.
STRAYING = 3
# Evidence that lasts for more windows than this may be of a sudden change, which is not staleness.
LONGEST_CHANCE_RUN = 2
# Shares of recent windows with drift, at which the stale notice comes and goes.
STALE_FROM, STALE_UNTIL = 0.5, 0.2


class Caution(NamedTuple):
    """What a window must show, which the false-alarm budget sets."""

    # The chance of a false alarm that this window may use up.
    hazard: float
    # In healthy deviations.
    least_change: float
    # The time that it covers.
    days: float
    # The most evidence that this window can bring, which sets the least duration.
    largest_step: float


@dataclass(frozen=True)
class Window:
    shift: Floats
    count: int
    drift: bool
    # A fault of the camera, which counts in full whatever the features make of it.
    faulty: bool = False


@dataclass
class Alarm:
    level: Level
    raised: bool = False
    stale: bool = False
    has_matched: bool = False
    recent_drift: float = 0
    calm_windows: int = 0
    # The episode is the run of windows behind the evidence or the alarm. This is their sum, less the level.
    episode_sum: StoredFloats | None = None
    episode_frames: int = 0
    leading_view: int = 0

    @property
    def evidence(self) -> float:
        return float(self.level.evidence.max())

    def weigh(self, window: Window, caution: Caution, detector: ShiftDetector) -> None:
        outdoors = FOR_WEATHER + FOR_EACH_DAY * min(caution.days, MOST_DAYS)
        least_change = caution.least_change * (
            1 + outdoors * bool(detector.reach) + FOR_STALENESS * self.stale
        )
        deviations = self.level.deviations(window.shift, window.count, detector)
        if self.raised:
            self._await_end(window, deviations, least_change, detector)
            return

        steps, before = self._steps(deviations, least_change, window, caution, detector), self.evidence
        self.level.gather(steps)
        self.leading_view = int(np.lexsort((deviations, self.level.evidence))[-1])
        if not self.level.held_windows[self.leading_view] or before < steps.max() / 2:
            self._end_episode()
        if self.evidence:
            self._extend_episode(window)
        else:
            self._end_episode()
        self.raised = self.evidence == 1
        if not self.raised:
            self.level.follow(window.shift, window.count, deviations, least_change, detector)
            self.has_matched |= not window.drift
            self.recent_drift += (window.drift - self.recent_drift) / LEVEL_MEMORY
            sudden = not self.stale and self.level.held_windows.max() > LONGEST_CHANCE_RUN
            self.stale = not sudden and self.recent_drift > (STALE_UNTIL if self.stale else STALE_FROM)

    def change(self) -> Floats | None:
        """The episode's mean shift from the level."""
        return None if self.episode_sum is None else self.episode_sum / self.episode_frames

    def _steps(
        self,
        deviations: Floats,
        least_change: float,
        window: Window,
        caution: Caution,
        detector: ShiftDetector,
    ) -> Floats:
        """The evidence that a window brings in each view, as a share of what raises the alarm."""
        related_windows = max(1, detector.reach / (2 * window.count))
        # A cumulative sum with allowance k passes h by chance once in about exp(2 k h) unrelated windows.
        needed = log(len(deviations) / caution.hazard) / (2 * least_change) * related_windows
        # A change that is long in convincing is a slow one, which the level must be free to follow.
        waited = self.level.held_windows * caution.largest_step / related_windows
        steps = (deviations - least_change * (1 + IMPATIENCE * waited)) / needed
        if window.faulty:
            steps[: detector.taps] = np.inf
        elif window.drift and not self.stale:
            # But one that leapt past the threshold, and stays there, is not slow.
            # Nor is it weather if the stream has never been like its baseline.
            leap = LEAP * (least_change if self.has_matched else caution.least_change)
            leapt = deviations > max(leap, scale_level(len(deviations)))
            steps = np.where(leapt, steps.clip(caution.largest_step / (2 * related_windows)), steps)
        return np.asarray(
            np.minimum(steps, caution.largest_step) * (1 + 1e-9)
        )  # Three thirds must make a whole.

    def _await_end(
        self, window: Window, deviations: Floats, least_change: float, detector: ShiftDetector
    ) -> None:
        if window.faulty or not self._is_calm(window, deviations > STRAYING * least_change, detector):
            self.calm_windows = 0
            if self._is_overtaken(window, least_change, detector):
                self._end_episode()
                self.leading_view = int(deviations[: detector.taps].argmax())
            self._extend_episode(window)
            return
        self.calm_windows += 1
        if self.calm_windows == WINDOWS_TO_CLEAR:
            self.raised, self.calm_windows = False, 0
            self._end_episode()
            self.level.forget(np.full(len(deviations), True), detector)
            if self.stale:  # Its slow change went on while the alarm held the level still.
                self.level.move_to(window.shift, window.count)
            else:
                self.recent_drift = 0

    def _is_calm(self, window: Window, straying: np.ndarray, detector: ShiftDetector) -> bool:
        if self.stale and not window.drift:
            return True
        change, residual = np.asarray(self.change()), window.shift - self.level.mean
        sizes = detector.squares(change)
        # Along the change itself, even a drift that is too small for one window's verdict shows clearly.
        remainder = detector.by_view(residual * change) / (sizes + 1e-300)
        elsewhere = straying & (detector.squares(residual) > sizes / 4)
        return bool(remainder[self.leading_view] < CLEARED_REMAINDER and not elsewhere.any())

    def _is_overtaken(self, window: Window, least_change: float, detector: ShiftDetector) -> bool:
        """Whether a larger change has come on top, and is now the one to explain."""
        change = np.asarray(self.change())
        anew = detector.squares(window.shift - self.level.mean - change)
        straying = detector.deviations(anew, window.count) > STRAYING * least_change
        return bool((straying & (anew > detector.squares(change))).any())

    def _extend_episode(self, window: Window) -> None:
        added = window.count * (window.shift - self.level.mean)
        self.episode_sum = (added + (0 if self.episode_sum is None else self.episode_sum)).astype(np.float32)
        self.episode_frames += window.count

    def _end_episode(self) -> None:
        self.episode_sum, self.episode_frames = None, 0
