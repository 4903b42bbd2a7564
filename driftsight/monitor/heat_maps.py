"""`why`: heat maps of the regions behind frames' OOD scores, or behind their drift."""

import heapq
import os
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import chain

import numpy as np
from PIL import Image

from driftsight.detectors.arrays import Floats
from driftsight.errors import BadFrameError, DriftsightError
from driftsight.features.decoding import Pixels, decode
from driftsight.features.frames import DEFAULT_STREAM, Frame
from driftsight.features.heat import heat_overlay, stretched
from driftsight.features.sources import SourceLike
from driftsight.features.thumbnails import small_pixels
from driftsight.monitor.assessment import Assessment
from driftsight.monitor.extraction import usable_batches
from driftsight.monitor.locating import Direction, Locator, Mapped, Shares
from driftsight.monitor.pipeline import Monitor
from driftsight.monitor.reference import Reference
from driftsight.monitor.results import DECIMALS, Progress, Rejection

LONGEST_SIDE = 1024


@dataclass(frozen=True, eq=False)
class Heat:
    # The tap that moved most.
    tap: str
    pixels: Pixels = field(repr=False)
    # From 0 to 1, for each of `pixels`.
    heat: Floats = field(repr=False)
    # For each tap that has places, its cells' shares of the squared distance.
    shares: dict[str, Floats] = field(repr=False)

    def overlay(self) -> Image.Image:
        return heat_overlay(self.pixels, self.heat)


@dataclass(frozen=True, eq=False)
class FrameHeat(Heat):
    id: str | int
    score: float
    ood: bool


@dataclass(frozen=True, eq=False)
class DriftHeat(Heat):
    """Its `pixels` are the mean of the frames."""

    count: int
    hellinger: float
    threshold: float
    # None for too few frames.
    drift: bool | None


class HeatMaps:
    """Shows where frames differ from a reference.

    A `stream` picks that stream's frames and baseline. Frames that name no stream count as its own.
    """

    def __init__(self, reference: Monitor | Reference | str | os.PathLike[str]) -> None:
        self._monitor = reference if isinstance(reference, Monitor) else Monitor(reference)
        self._reference = self._monitor.reference
        self._locator = Locator(self._reference)

    def frames(
        self,
        source: SourceLike,
        progress: Progress | None = None,
        stream: str | None = None,
        top: int | None = None,
    ) -> Iterator[FrameHeat]:
        """Each usable frame's heat in the source's order, or that of the `top` most unusual ones."""
        progress = progress or Progress()
        if (kind := self._reference.contents.ood.scorer.kind) not in ("mahalanobis", "class-mahalanobis"):
            progress.note(f"The score is {kind}, but the heat is that of the Mahalanobis distance.")
        assessed = self._assess(self._listed(source, stream), progress)
        for one in assessed if top is None else heapq.nlargest(top, assessed, key=lambda one: one.score):
            try:
                mapped, pixels = self._read(one.frame, one.features)
            except BadFrameError as error:  # It has changed since it was scored.
                progress.skip(Rejection.of(one.frame.id, error))
                continue
            direction = Direction.of_frame(mapped.whitened(one.baseline), one.baseline)
            shares = self._locator.shares(mapped, one.baseline, direction.taps)
            found = self._heat(int(direction.weights.argmax()), pixels, direction, shares)
            yield FrameHeat(**vars(found), id=one.frame.id, score=one.score, ood=one.ood)

    def drift(
        self, source: SourceLike, progress: Progress | None = None, stream: str | None = None
    ) -> DriftHeat:
        """The heat of all frames together, taken as one window."""
        listed, progress = self._listed(source, stream), progress or Progress()
        if len(streams := {frame.stream for frame in listed}) > 1:
            raise DriftsightError(f"The frames are of {len(streams):,} streams. Pick one with --stream.")
        baseline, usable, tally_sum = self._reference.baseline_of(listed[0].stream), [], np.zeros(1)
        for one in self._assess(listed, progress):
            usable.append((one.frame, one.features))
            tally_sum = tally_sum + one.tally
        count, means = len(usable), baseline.means(tally_sum, len(usable))
        direction, verdict = Direction.of_shift(means.shift, baseline), baseline.judge(means, count)

        progress.begin("Mapping frames", count)
        shares: Shares = {}
        size, picture = None, np.zeros(1)
        for frame, features in usable:
            mapped, pixels = self._read(frame, features, size)
            size, picture = (pixels.shape[1], pixels.shape[0]), picture + pixels / count
            scales = baseline.shift.scales(np.array([*map(np.linalg.norm, mapped.whitened(baseline))]))
            for tap, own in self._locator.shares(mapped, baseline, direction.taps).items():
                shares[tap] = shares.get(tap, 0) + own * scales[tap] / count
            progress.advance(1)
        judged = count >= self._reference.contents.windowing.fewest_judged
        return DriftHeat(
            **vars(self._heat(verdict.tap, picture.round().astype(np.uint8), direction, shares)),
            count=count,
            hellinger=round(verdict.distance, DECIMALS),
            threshold=round(verdict.threshold, DECIMALS),
            drift=verdict.distance > verdict.threshold if judged else None,
        )

    def _listed(self, source: SourceLike, stream: str | None) -> list[Frame]:
        listed = self._monitor.open(source).frames
        if stream is None:
            return listed
        if stream not in {*self._reference.contents.streams, *(frame.stream for frame in listed)}:
            raise DriftsightError(f"Neither the reference nor the frames have a stream {stream!r}.")
        if own := [replace(one, stream=stream) for one in listed if one.stream in (stream, DEFAULT_STREAM)]:
            return own
        raise DriftsightError(f"None of the frames is of the stream {stream!r}.")

    def _assess(self, listed: list[Frame], progress: Progress) -> Iterator[Assessment]:
        if placeless := self._locator.placeless_taps:
            progress.note(f"The heat leaves out {', '.join(placeless)}, with no places in the picture.")
        if len(self._reference.named_streams) > 1 and listed[0].stream == DEFAULT_STREAM:
            progress.note("The frames are compared with all streams together. --stream picks their own.")
        batches = usable_batches(self._monitor.extractor, listed, progress)
        return chain.from_iterable(self._monitor.assess_rows(frames, rows, {}) for frames, rows in batches)

    def _read(
        self, frame: Frame, features: Floats, size: tuple[int, int] | None = None
    ) -> tuple[Mapped, Pixels]:
        """With the very features that were scored."""
        mapped = self._locator.map(frame.content, frame.time)._replace(features=features)
        return mapped, decode(frame.content, size) if size else small_pixels(frame.content, LONGEST_SIDE)

    def _heat(self, tap: int, pixels: Pixels, direction: Direction, shares: Shares) -> Heat:
        names, heat = self._reference.tap_names, direction.heat(shares)
        named = {names[number]: cells for number, cells in shares.items()}
        return Heat(names[tap], pixels, stretched(heat, (pixels.shape[1], pixels.shape[0])), named)
