"""One stream's whole state, and how frames move it from window to window."""

from dataclasses import dataclass, field
from typing import NamedTuple

from driftsight.detectors.alarm import Alarm
from driftsight.detectors.arrays import Floats, StoredFloats
from driftsight.features.frames import Frame
from driftsight.monitor.reference import Reference
from driftsight.monitor.results import DECIMALS, WindowResult, iso_time


class Assessment(NamedTuple):
    """All that a stream needs to know of a frame."""

    frame: Frame
    score: float
    ood: bool
    tally: Floats


@dataclass
class OpenWindow:
    count: int = 0
    ood_frames: int = 0
    tally_sum: StoredFloats | None = None
    earliest: float | None = None
    latest: float | None = None
    period: int | None = None

    def add(self, assessment: Assessment) -> None:
        self.count += 1
        self.ood_frames += assessment.ood
        self.tally_sum = assessment.tally + (0 if self.tally_sum is None else self.tally_sum)
        if (time := assessment.frame.time) is not None:
            self.earliest = time if self.earliest is None else min(self.earliest, time)
            self.latest = time if self.latest is None else max(self.latest, time)


@dataclass
class StreamState:
    stream: str
    reference_id: str
    frames: int = 0
    open: OpenWindow = field(default_factory=OpenWindow)
    alarm: Alarm = field(default_factory=Alarm)
    last: WindowResult | None = None

    def add(self, assessment: Assessment, reference: Reference) -> WindowResult | None:
        """Take a frame, and return the window that it closes, if any."""
        windowing = reference.contents.windowing
        closed, period, current = None, windowing.period(assessment.frame.time), self.open.period
        # A frame that is a little late joins the open window. Any other period is followed, backwards too,
        # so that a clock which jumps ahead and returns stalls nothing.
        if period is not None and (current is None or period not in (current, current - 1)):
            if self.open.count >= windowing.fewest_judged:
                closed = self.close(reference)
            self.open.period = period
        self.frames += 1
        self.open.add(assessment)
        return self.close(reference) if windowing.is_full(self.open.count) else closed

    def close(self, reference: Reference) -> WindowResult | None:
        """Close the open window, full or not. One that is too short gets no verdict."""
        window, self.open = self.open, OpenWindow()
        if window.tally_sum is None:
            return None
        verdict = reference.contents.baseline.judge(window.tally_sum, window.count)
        hellinger, threshold = round(verdict.distance, DECIMALS), round(verdict.threshold, DECIMALS)
        drift = hellinger > threshold if window.count >= reference.contents.windowing.fewest_judged else None
        if drift is not None:
            self.alarm = self.alarm.after(drift)
        self.last = WindowResult(
            stream=self.stream,
            window=self.last.window + 1 if self.last else 0,
            count=window.count,
            start=self.frames - window.count if window.earliest is None else iso_time(window.earliest),
            end=self.frames - 1 if window.latest is None else iso_time(window.latest),
            reference_id=self.reference_id,
            hellinger=hellinger,
            threshold=threshold,
            drift=drift,
            alarm=self.alarm.raised,
            tap=reference.tap_names[verdict.tap],
            ood_frames=window.ood_frames,
        )
        return self.last
