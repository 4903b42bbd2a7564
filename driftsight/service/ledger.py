"""The streams that this replica owns: applies frames to them, and saves them in a safe order."""

import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass

import structlog

from driftsight.features.frames import LONGEST_STREAM_NAME, Frame
from driftsight.monitor.pipeline import Monitor
from driftsight.monitor.results import Observation, Rejection, WindowResult
from driftsight.monitor.streams import Assessment
from driftsight.service.metrics import Metrics
from driftsight.service.state import Position, SavedStream, StateStore

# A stream that is silent for so long leaves memory and the metrics. Its next frame brings it back whole.
IDLE_SECONDS = 7 * 24 * 3600
PARALLEL_SAVES = 8

Publish = Callable[[list[WindowResult]], None]
log = structlog.get_logger()


@dataclass
class _Owned:
    epoch: int
    saved: SavedStream
    changes: int = 0
    changes_saved: int = 0


class Ledger:
    """Safe to call from any thread. Methods raise `OSError` when the state or results cannot be written."""

    def __init__(
        self, monitor: Monitor, store: StateStore, metrics: Metrics, publish: Publish | None, max_streams: int
    ) -> None:
        self._monitor, self._store, self._metrics = monitor, store, metrics
        self._publish, self._max_streams = publish, max_streams
        self._streams: dict[str, _Owned] = {}
        self._unpublished: list[WindowResult] = []
        self._lock = threading.Lock()
        self._savers = ThreadPoolExecutor(PARALLEL_SAVES, "saver")

    def ingest(self, frame: Frame) -> Observation | Rejection:
        """Take one frame that has no place in Kafka."""
        outcome = self._refusal(frame) or self._monitor.assess([frame])[0]
        return self._apply(outcome, None)

    def ingest_records(self, records: Sequence[tuple[Frame, Position]]) -> None:
        """Take Kafka records in order, passing over those that their stream's state already covers."""
        fresh = []
        for frame, position in records:
            if refusal := self._refusal(frame):
                self.reject(refusal)
            elif not ((owned := self._streams.get(frame.stream)) and owned.saved.covers(position)):
                fresh.append((frame, position))
        outcomes = self._monitor.assess([frame for frame, _ in fresh])
        for outcome, (_, position) in zip(outcomes, fresh, strict=True):
            self._apply(outcome, position)

    def reject(self, rejection: Rejection) -> Rejection:
        self._metrics.count_rejection(rejection.reason)
        log.warning("frame rejected", **asdict(rejection))
        return rejection

    def checkpoint(self) -> bool:
        """Publish results, then save state. Only if this returns True may offsets be committed.

        False means that a stream went to another replica, and what we had added to it must be read again.
        Call it from one thread at a time.
        """
        with self._lock:
            results = self._unpublished.copy()
            changed = [
                (name, owned, owned.changes, owned.saved.to_json())
                for name, owned in self._streams.items()
                if owned.changes > owned.changes_saved
            ]
        if self._publish and results:
            self._publish(results)
        with self._lock:
            del self._unpublished[: len(results)]

        saves = [
            self._savers.submit(self._store.save, name, owned.epoch, data) for name, owned, _, data in changed
        ]
        if failures := [error for save in saves if (error := save.exception())]:
            raise failures[0]
        taken = {name for (name, *_), save in zip(changed, saves, strict=True) if not save.result()}
        for _, owned, changes, _ in changed:
            owned.changes_saved = changes
        for name in taken:
            log.warning("stream taken over by another replica", stream=name)
        self.release(lambda saved: saved.state.stream in taken or _idle(saved))
        self._metrics.count_checkpoint()
        return not taken

    def restore(self, wanted: Callable[[SavedStream], bool]) -> None:
        """Claim saved streams, so that their alarms show before their next frame comes."""
        streams = [
            saved.state.stream for saved in self._store.read_all() if wanted(saved) and not _idle(saved)
        ]
        with self._lock:
            missing = [name for name in streams if name not in self._streams]
            missing = missing[: max(0, self._max_streams - len(self._streams))]
            for name, claim in zip(missing, self._savers.map(self._store.claim, missing), strict=True):
                self._adopt(name, *claim)

    def release(self, unwanted: Callable[[SavedStream], bool]) -> None:
        """Forget streams, saved or not, and drop their metrics."""
        with self._lock:
            for name in [name for name, owned in self._streams.items() if unwanted(owned.saved)]:
                del self._streams[name]
                self._metrics.close_stream(name)

    def _refusal(self, frame: Frame) -> Rejection | None:
        if len(frame.stream) > LONGEST_STREAM_NAME:
            return Rejection(
                frame.id, "bad_stream", f"its stream's name is over {LONGEST_STREAM_NAME} characters"
            )
        if frame.stream not in self._streams and len(self._streams) >= self._max_streams:
            message = f"{frame.stream!r} is one stream more than --max-streams {self._max_streams}"
            return Rejection(frame.id, "too_many_streams", message)
        return None

    def _apply(self, outcome: Assessment | Rejection, position: Position | None) -> Observation | Rejection:
        if isinstance(outcome, Rejection):
            return self.reject(outcome)
        name, window = outcome.frame.stream, None
        with self._lock:
            if refusal := self._refusal(outcome.frame):
                return self.reject(refusal)
            owned = self._streams.get(name) or self._adopt(name, *self._store.claim(name))
            if not (position and owned.saved.covers(position)):
                window = self._advance(owned, outcome, position)
        return Observation(name, outcome.score, outcome.ood, window)

    def _advance(self, owned: _Owned, assessed: Assessment, position: Position | None) -> WindowResult | None:
        saved = owned.saved
        window = saved.state.add(assessed, self._monitor.reference)
        if position:
            saved.advance(position)
        saved.last_seen = time.time()
        owned.changes += 1
        self._metrics.count_frame(assessed, saved.last_seen, window)
        if window:
            self._unpublished.append(window)
            log.info("window closed", **asdict(window))
        return window

    def _adopt(self, name: str, epoch: int, saved: SavedStream) -> _Owned:
        self._streams[name] = _Owned(epoch, saved)
        self._metrics.open_stream(saved)
        return self._streams[name]


def _idle(saved: SavedStream) -> bool:
    return time.time() - saved.last_seen > IDLE_SECONDS
