"""The one pipeline behind `score`, `scan`, `serve` and the Python API."""

import os
import threading
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

import numpy as np
from threadpoolctl import ThreadpoolController

from driftsight.detectors.drift import Batch
from driftsight.errors import BadFrameError, DriftsightError
from driftsight.features.embeddings import read_embeddings
from driftsight.features.encoder import Encoder
from driftsight.features.frames import DEFAULT_STREAM, Content, Frame
from driftsight.features.sources import Source, SourceLike, open_source
from driftsight.features.times import to_seconds
from driftsight.monitor.extraction import Extractor, extract, usable_batches
from driftsight.monitor.probes import check_probes
from driftsight.monitor.reference import Reference
from driftsight.monitor.results import DECIMALS, FrameScore, Observation, Progress, Rejection, WindowResult
from driftsight.monitor.streams import Assessment, StreamState
from driftsight.settings import RuntimeOptions

# The BLAS thread limit belongs to the process, so one caller at a time sets and restores it.
_blas_lock = threading.Lock()


class Monitor:
    """Scores frames and judges windows against a reference, or against the file that holds one."""

    def __init__(
        self,
        reference: Reference | str | os.PathLike[str],
        *,
        threads: int | None = None,
        provider: str = "cpu",
    ) -> None:
        self.reference = reference if isinstance(reference, Reference) else Reference.load(reference)
        self._baseline = self.reference.contents.baseline
        self._extractor: Extractor = partial(read_embeddings, width=sum(self._baseline.widths))
        if details := self.reference.contents.encoder:
            runtime = RuntimeOptions(threads=threads, provider=provider)
            encoder = Encoder(self.reference.graph, details.full_decoding, runtime)
            check_probes(encoder, details.probes, self.reference)
            self._extractor = encoder.encode
        self._blas = ThreadpoolController().select(user_api="blas")
        self._observed: dict[str, StreamState] = {}
        self._observed_lock = threading.Lock()

    def score(self, source: SourceLike, progress: Progress | None = None) -> Iterator[FrameScore]:
        """One OOD score per usable frame, in the source's order."""
        for assessed in self._assess_all(self._open(source).frames, progress):
            yield FrameScore(assessed.frame.id, assessed.score, assessed.ood)

    def scan(self, source: SourceLike, progress: Progress | None = None) -> Iterator[WindowResult]:
        """Each stream's windows as they fill, and then the unfilled ones."""
        frames = self._open(source).in_time_order()
        untimed = next((frame for frame in frames if frame.time is None), None)
        if untimed and self.reference.contents.windowing.seconds:
            raise DriftsightError(
                f"The reference's window is a duration, but frame {untimed.id} has no time. "
                "Scan a manifest with a time column, or fit with --window as a number of frames."
            )
        streams: dict[str, StreamState] = {}
        for assessed in self._assess_all(frames, progress):
            if window := self._add(assessed, streams):
                yield window
        for state in streams.values():
            if window := state.close(self.reference):
                yield window

    def observe(
        self, frame: Content | str, stream: str = DEFAULT_STREAM, time: datetime | None = None
    ) -> Observation:
        """Take one live frame, by default of now. Raises `BadFrameError` if it cannot be used."""
        content = Path(frame) if isinstance(frame, str) else frame
        [assessed] = self.assess([Frame(0, content, stream, to_seconds(time or datetime.now(UTC)))])
        if isinstance(assessed, Rejection):
            raise BadFrameError(assessed.reason, f"The frame cannot be used: {assessed.message}.")
        with self._observed_lock:
            return Observation(stream, assessed.score, assessed.ood, self._add(assessed, self._observed))

    def assess(self, frames: Sequence[Frame]) -> list[Assessment | Rejection]:
        """The costly, stateless step, for callers that keep the streams' state themselves."""
        results = extract(self._extractor, frames)
        usable = {index: row for index, row in enumerate(results) if isinstance(row, np.ndarray)}
        assessed = iter(self._assess_rows([frames[index] for index in usable], list(usable.values())))
        return [result if isinstance(result, Rejection) else next(assessed) for result in results]

    def batches(
        self, source: SourceLike, progress: Progress | None = None
    ) -> Iterator[tuple[list[Frame], Batch]]:
        """The usable frames as the detectors see them, against the pooled baseline."""
        for frames, rows in usable_batches(
            self._extractor, self._open(source).frames, progress or Progress()
        ):
            yield frames, self._baseline.batch(np.array(rows))

    def _assess_all(self, frames: Sequence[Frame], progress: Progress | None) -> Iterator[Assessment]:
        for usable, rows in usable_batches(self._extractor, frames, progress or Progress()):
            yield from self._assess_rows(usable, rows)

    def _assess_rows(self, frames: list[Frame], rows: list[np.ndarray]) -> list[Assessment]:
        if not frames:
            return []
        # These products are small: more threads would only spin.
        with _blas_lock, self._blas.limit(limits=1):
            scores, tallies = self._baseline.assess(np.array(rows))
        scores = scores.round(DECIMALS)
        flags = scores > self._baseline.ood.threshold
        return list(map(Assessment, frames, scores.tolist(), flags.tolist(), tallies))

    def _add(self, assessed: Assessment, streams: dict[str, StreamState]) -> WindowResult | None:
        name = assessed.frame.stream
        if name not in streams:
            streams[name] = StreamState(name, self.reference.id)
        return streams[name].add(assessed, self.reference)

    def _open(self, source: SourceLike) -> Source:
        opened, width = open_source(source), sum(self._baseline.widths)
        rows = opened.embeddings
        given = "images" if rows is None else f"embeddings of {rows.shape[1]} numbers"
        fitted = "images" if self.reference.contents.encoder else f"embeddings of {width} numbers"
        if given != fitted:
            raise DriftsightError(f"The reference was fitted on {fitted}, but {opened.name} holds {given}.")
        return opened
