"""`record`: from traffic to a recording, until there is enough."""

import math
import time
from collections import Counter, deque
from dataclasses import dataclass
from typing import NamedTuple

from driftsight.errors import BadFrameError
from driftsight.features.frames import Frame
from driftsight.monitor.results import Progress
from driftsight.service.capture.arrivals import LINGER_SECONDS, Arrival, Traffic
from driftsight.service.capture.pairing import Pairing, Recent, check_rows
from driftsight.service.capture.pictures import Picture, pictures_of
from driftsight.service.capture.recording import Recording, Row
from driftsight.service.wire.decoder import Decoder
from driftsight.service.wire.links import Links
from driftsight.service.wire.messages import Message, Request, Response
from driftsight.settings import ServeOptions

# A row stays out of the manifest while it waits for its response, and so do those behind it.
RESPONSE_SECONDS = 30
MOST_PENDING_ROWS = 50_000
EXAMPLES_PER_REASON = 3


@dataclass
class StreamTally:
    frames: int = 0
    outputs: int = 0
    first: float = math.inf
    last: float = -math.inf

    def add(self, row: Row) -> None:
        self.frames += 1
        self.outputs += bool(row.output)
        if row.time is not None:
            self.first, self.last = min(self.first, row.time), max(self.last, row.time)


class _Pending(NamedTuple):
    deadline: float
    request_id: str | None
    # For each frame of the request, or None if it was not saved.
    rows: list[Row | None]


class Recorder:
    def __init__(self, recording: Recording, options: ServeOptions, progress: Progress) -> None:
        self.recording = recording
        self.streams: dict[str, StreamTally] = {}
        self.skipped: Counter[str] = Counter()
        self.has_tensors = False
        self._decoder, self._links = Decoder(options), Links(options)
        self._max_streams, self._progress = options.max_streams, progress
        self._pairing, self._identities = Pairing[list[Row | None]](), Recent()
        self._pending: deque[_Pending] = deque()
        self._pending_rows = 0
        self._family: str | None = None

    def record(self, traffic: Traffic, count: int | None, seconds: float | None) -> None:
        self._progress.begin("Recording", count or round(seconds or 0))
        until, steps = math.inf, 0
        try:
            for arrival in traffic.arrivals:
                room = count - self.recording.frames if count else None
                if room == 0 or arrival.clock >= (seconds or math.inf):
                    room, until = 0, min(until, time.monotonic() + LINGER_SECONDS)
                    if not self._pairing.waiting or time.monotonic() > until:
                        break
                if arrival.message:
                    self._take(arrival, arrival.message, room)
                self._list_rows(time.monotonic())
                before, steps = steps, self.recording.frames if count else int(arrival.clock)
                self._progress.advance(steps - before)
        finally:
            self._list_rows(math.inf)

    def _take(self, arrival: Arrival, message: Message, room: int | None) -> None:
        """With no room left, only responses are of use."""
        arrival.surplus = room == 0
        try:
            if arrival.problem:
                raise arrival.problem
            decoded = self._decoder.decode(message)
        except BadFrameError as error:
            arrival.problem = error
            if not arrival.surplus:
                self._skip(message.id, error.reason + " response" * self._decoder.is_response(message), error)
            return
        if isinstance(decoded, Response):
            arrival.surplus = False
            self._add_outputs(self._pairing.add_response(decoded), decoded)
        elif arrival.surplus:
            return
        elif decoded is None:
            self._skip(message.id, "ignored", self._decoder.why_ignored(message))
        elif decoded.identity in self._identities:
            self._skip(message.id, "repeated", "it was delivered before")
        else:
            self._add_request(arrival, decoded, room)

    def _add_request(self, arrival: Arrival, request: Request, room: int | None) -> None:
        frames = request.frames[:room]
        rows: list[Row | None] = [None] * len(request.frames)
        self._pending.append(_Pending(time.monotonic() + RESPONSE_SECONDS, request.request_id, rows))
        self._pending_rows += len(rows)
        for place, (frame, picture) in enumerate(zip(frames, pictures_of(frames, self._links), strict=True)):
            try:
                rows[place] = self._save(frame, picture)
            except BadFrameError as error:
                arrival.problem = error
                self._skip(frame.id, error.reason, error)
        if not any(rows):
            return
        arrival.problem = None
        if request.identity:
            self._identities.add(request.identity)
        if response := self._pairing.add_request(request.request_id, rows):
            self._add_outputs(rows, response)

    def _save(self, frame: Frame, picture: Picture | BadFrameError) -> Row:
        if isinstance(picture, BadFrameError):
            raise picture
        self._family = self._family or picture.family
        if picture.family != self._family:
            raise BadFrameError("unsupported", f"the recording holds {self._family}, not {picture.family}")
        if frame.stream not in self.streams and len(self.streams) >= self._max_streams:
            raise BadFrameError("too_many_streams", f"--max-streams is {self._max_streams}")
        row = self.recording.save_frame(frame, picture)
        self.streams.setdefault(frame.stream, StreamTally())
        self.has_tensors |= picture.kind == "pixels"
        return row

    def _add_outputs(self, rows: list[Row | None] | None, response: Response) -> None:
        if rows is None:
            return
        try:
            check_rows(response, len(rows))
        except BadFrameError as error:
            self._skip(repr(response.request_id), f"{error.reason} response", error)
            return
        for row, output in zip(rows, response.outputs, strict=True):
            if row:
                self.recording.save_output(row, output)

    def _list_rows(self, now: float) -> None:
        while self._pending:
            deadline, request_id, rows = self._pending[0]
            if request_id and self._pairing.waiting.get(request_id) is rows:
                if now < deadline and self._pending_rows <= MOST_PENDING_ROWS:
                    return
                del self._pairing.waiting[request_id]
            self._pending.popleft()
            self._pending_rows -= len(rows)
            for row in filter(None, rows):
                self.recording.list_row(row)
                self.streams[row.stream].add(row)

    def _skip(self, name: str | int, reason: str, why: BadFrameError | str) -> None:
        self.skipped[reason] += 1
        if self.skipped[reason] <= EXAMPLES_PER_REASON:
            self._progress.note(f"Skipped {name} ({reason}): {why}.".replace("\n", "\\n"))
