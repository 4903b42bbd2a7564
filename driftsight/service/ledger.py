"""The streams that this replica owns: applies frames to them, and saves them in a safe order."""

import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass, field
from typing import Literal

import structlog

from driftsight.detectors.daily import DAY
from driftsight.errors import DriftsightError
from driftsight.features.frames import LONGEST_STREAM_NAME, Frame
from driftsight.monitor.assessment import Assessment
from driftsight.monitor.fleet import Fleet
from driftsight.monitor.inspection import BaselineReport, inspect
from driftsight.monitor.pipeline import Monitor
from driftsight.monitor.results import Observation, Rejection, WindowResult
from driftsight.monitor.streams import StreamState
from driftsight.service.metrics import Metrics
from driftsight.service.state import Position, SavedStream, StateStore

# A stream that is silent for so long leaves memory and the metrics. Its next frame brings it back whole.
IDLE_SECONDS = 7 * DAY
PARALLEL_SAVES = 8

Publish = Callable[[list[WindowResult]], None]
log = structlog.get_logger()


@dataclass
class _Owned:
    epoch: int
    saved: SavedStream
    changes: int = 0
    changes_saved: int = 0
    # Each is set once that many changes are saved.
    waiting: dict[int, threading.Event] = field(default_factory=dict)


class Ledger:
    """Safe to call from any thread. Methods raise `OSError` when the state or results cannot be written."""

    def __init__(
        self, monitor: Monitor, store: StateStore, metrics: Metrics, publish: Publish | None, max_streams: int
    ) -> None:
        self._monitor, self._store, self._metrics = monitor, store, metrics
        self._publish, self._max_streams = publish, max_streams
        self._streams: dict[str, _Owned] = {}
        self._fleet = Fleet(monitor.reference, monitor.options, self._streams)
        self._unpublished: list[WindowResult] = []
        self._lock = threading.Lock()
        self._savers = ThreadPoolExecutor(PARALLEL_SAVES, "saver")

    def ingest(self, frame: Frame) -> Observation | Rejection:
        """Take one frame that has no place in Kafka."""
        return self._apply(frame, self._refusal(frame) or self._assess([frame])[0], None)

    def ingest_records(self, records: Sequence[tuple[Frame, Position]]) -> None:
        """Take Kafka records in order, passing over those that their stream's state already covers."""
        fresh = []
        for frame, position in records:
            if refusal := self._refusal(frame):
                self.reject(refusal)
            elif not ((owned := self._streams.get(frame.stream)) and owned.saved.covers(position)):
                fresh.append((frame, position))
        outcomes = self._assess([frame for frame, _ in fresh])
        for outcome, (frame, position) in zip(outcomes, fresh, strict=True):
            self._apply(frame, outcome, position)

    def baselines(self, stream: str | None) -> list[BaselineReport]:
        with self._lock:
            names = sorted(self._streams.keys() if stream is None else self._streams.keys() & {stream})
            return [inspect(self._streams[name].saved.state, self._fleet) for name in names]

    def change_baseline(
        self, stream: str, action: Literal["relearn", "rollback"]
    ) -> tuple[BaselineReport, threading.Event]:
        """The event is set once the change is saved."""
        with self._lock:
            if not (owned := self._streams.get(stream)):
                raise DriftsightError("The stream has just moved to another replica.")
            change = StreamState.relearn if action == "relearn" else StreamState.roll_back
            change(owned.saved.state, self._monitor.reference)
            owned.changes += 1
            report = inspect(owned.saved.state, self._fleet)
            log.warning("baseline changed by request", stream=stream, action=action, baseline=report.baseline)
            return report, owned.waiting.setdefault(owned.changes, threading.Event())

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
                (name, owned, owned.changes, owned.saved.to_json(), owned.saved.state.history.parts())
                for name, owned in self._streams.items()
                if owned.changes > owned.changes_saved
            ]
        if self._publish and results:
            self._publish(results)
        with self._lock:
            del self._unpublished[: len(results)]

        saves = [
            self._savers.submit(self._store.save, name, owned.epoch, data, parts)
            for name, owned, _, data, parts in changed
        ]
        if failures := [error for save in saves if (error := save.exception())]:
            raise failures[0]
        taken = {name for (name, *_), save in zip(changed, saves, strict=True) if not save.result()}
        for name, owned, changes, *_ in changed:
            owned.changes_saved = changes
            for awaited in list(owned.waiting):
                if awaited <= changes and name not in taken:
                    owned.waiting.pop(awaited).set()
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

    def _assess(self, frames: list[Frame]) -> list[Assessment | Rejection | None]:
        owned = filter(None, (self._streams.get(frame.stream) for frame in frames))
        return self._monitor.assess(frames, {each.saved.state.stream: each.saved.state for each in owned})

    def _apply(
        self, frame: Frame, outcome: Assessment | Rejection | None, position: Position | None
    ) -> Observation | Rejection:
        if isinstance(outcome, Rejection):
            return self.reject(outcome)
        name = frame.stream
        with self._lock:
            if refusal := self._refusal(frame):
                return self.reject(refusal)
            owned = self._streams.get(name) or self._adopt(name, *self._store.claim(name))
            if position and owned.saved.covers(position):
                return Observation.skipped(name)
            return self._advance(owned, outcome, position)

    def _advance(self, owned: _Owned, assessed: Assessment | None, position: Position | None) -> Observation:
        saved, state = owned.saved, owned.saved.state
        # Counted first: if a successor has cleared away a part, the next save is what finds that out.
        owned.changes += 1
        last_learned = state.history.last_number
        seen = state.add(assessed, self._fleet) if assessed else Observation.skipped(state.stream)
        if position:
            saved.advance(position)
        if seen.score is not None:  # A stream whose clock is stuck has all its frames skipped, and is silent.
            saved.last_seen = time.time()
        self._metrics.count_frame(seen)
        if state.history.last_number != last_learned:
            version = inspect(state, self._fleet).learned[-1]
            log.warning("baseline learned", stream=state.stream, **asdict(version))
        if seen.window:
            self._unpublished.append(seen.window)
            log.info("window closed", **asdict(seen.window))
        return seen

    def _adopt(self, name: str, epoch: int, saved: SavedStream) -> _Owned:
        self._streams[name] = _Owned(epoch, saved)
        self._metrics.open_stream(saved)
        return self._streams[name]


def _idle(saved: SavedStream) -> bool:
    return time.time() - saved.last_seen > IDLE_SECONDS
