"""From messages to items: the costly half of the work, which any replica can do for any stream."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import TypedDict

import numpy as np

from driftsight.detectors.arrays import as_floats
from driftsight.errors import BadFrameError
from driftsight.features.frames import Content, Frame, KafkaPlace, Keepsake, check_stream_name
from driftsight.features.thumbnails import thumbnail
from driftsight.monitor.extraction import extract
from driftsight.monitor.pipeline import Monitor
from driftsight.monitor.results import Rejection
from driftsight.service.items import Answer, Encoded, Position
from driftsight.service.retraining.frame_store import FrameStore
from driftsight.service.wire.decoder import Decoder
from driftsight.service.wire.json_documents import as_text
from driftsight.service.wire.links import Link, Links, StoreOutageError
from driftsight.service.wire.messages import Message, Request, Response
from driftsight.settings import ServeOptions

FETCHED_AT_ONCE = 32


class _Arrived(TypedDict):
    sent: float | None
    read: float
    position: Position | None


@dataclass
class Parcel:
    """What one message holds. Its frames have no features until `Intake.encode` has seen it."""

    message: Message
    items: list[Encoded | Answer] = field(default_factory=list)
    rejections: list[Rejection] = field(default_factory=list)
    contents: dict[Encoded, Content] = field(default_factory=dict)
    ignored: bool = False


class Intake:
    """For one reference. Safe to call from any thread."""

    def __init__(
        self,
        monitor: Monitor,
        options: ServeOptions,
        wants: Callable[[str, Position | None], bool],
        frame_store: FrameStore | None = None,
    ) -> None:
        """`wants` spares the encoder a frame that would be passed over or refused."""
        self.decoder, self._links = Decoder(options, monitor.reference), Links(options)
        self._monitor, self._wants, self._max_streams = monitor, wants, options.max_streams
        self._thumbnails = options.thumbnails and monitor.reference.contents.encoder is not None
        self._frame_store = frame_store
        self._outputs = monitor.reference.contents.outputs
        # Else only its body may show that a message is a response, which a kept frame is waiting for.
        self._samples_unread = not self._outputs or bool(options.responses_topic)
        self._last_times: dict[str, float] = {}

    def open(
        self, message: Message, position: Position | None = None, keeps: Callable[[str], bool] | None = None
    ) -> Parcel:
        """`keeps` is asked once for each stream in the message, and if possible before its body is read."""
        parcel, now = Parcel(message), time.time()
        arrived = _Arrived(sent=(message.time or now) if position else None, read=now, position=position)
        stream = self.decoder.stream_of(message) if keeps and self._samples_unread else None
        try:
            check_stream_name(stream or "")
            if keeps and stream is not None and not keeps(stream):
                parcel.items.append(_sampled_out(message, stream, arrived))
            elif not self._outputs and self.decoder.is_response(message):
                parcel.ignored = True
            elif isinstance(decoded := self.decoder.decode(message), Request):
                self._add_frames(parcel, decoded, arrived, keeps if stream is None else None)
            elif decoded and self._outputs:
                self._add_answers(parcel, decoded, arrived)
            else:
                parcel.ignored = True
        except BadFrameError as error:
            parcel.rejections.append(Rejection.of(message.id, error))
        return parcel

    def encode(self, parcels: Sequence[Parcel]) -> None:
        """Raises `StoreOutageError` if the messages should be tried again later."""
        listed = [(parcel, item) for parcel in parcels for item in parcel.contents]
        frames = [
            Frame(item.id, parcel.contents.pop(item), item.stream, item.time) for parcel, item in listed
        ]
        if len(self._last_times) > 2 * self._max_streams:
            self.rewind()
        max_fps = self._monitor.reference.contents.windowing.max_fps
        items = {id(frame.content): item for frame, (_, item) in zip(frames, listed, strict=True)}
        results = extract(partial(self._fetch_and_encode, items), frames, max_fps, self._last_times)
        for (parcel, item), result in zip(listed, results, strict=True):
            if isinstance(result, Rejection):
                parcel.items.remove(item)
                parcel.rejections.append(result)
            elif result is None:
                item.skip = "over_rate"
            else:
                row = as_floats(result)
                item.features, item.dtype = row.tobytes(), "float32" if row.itemsize == 4 else "float64"

    def rewind(self) -> None:
        """Frames are about to come again, and must not be taken for their own successors."""
        self._last_times = {}

    def _add_frames(
        self, parcel: Parcel, request: Request, arrived: _Arrived, keeps: Callable[[str], bool] | None
    ) -> None:
        message, streams = parcel.message, dict.fromkeys(frame.stream for frame in request.frames)
        for stream in streams:
            check_stream_name(stream)
        dropped = [stream for stream in streams if keeps and not keeps(stream)]
        parcel.items += [_sampled_out(message, stream, arrived) for stream in dropped]
        key = as_text(message.key)
        for place, frame in enumerate(request.frames):
            item = Encoded(**arrived, id=str(frame.id), stream=frame.stream, time=frame.time)
            item.came_after = 0 if item.position else item.read
            item.position = item.position and item.position._replace(place=place)
            item.in_order = not item.position or frame.stream == key
            item.identity, item.place = request.identity, place
            item.awaits = (
                _answer_key(request.request_id, place) if self._outputs and request.request_id else None
            )
            try:
                if frame.stream not in dropped and self._wants(frame.stream, item.position):
                    parcel.items.append(item)
                    parcel.contents[item] = frame.content
            except BadFrameError as error:
                parcel.rejections.append(Rejection.of(frame.id, error))

    def _add_answers(self, parcel: Parcel, response: Response, arrived: _Arrived) -> None:
        check_stream_name(response.stream or "")
        for place, prediction in enumerate(self._outputs.predict(response.outputs) if self._outputs else ()):
            key = _answer_key(response.request_id, place)
            parcel.items.append(Answer(**arrived, key=key, stream=response.stream, prediction=prediction))

    def _fetch_and_encode(
        self, items: dict[int, Encoded], contents: Sequence[Content]
    ) -> list[np.ndarray | BadFrameError]:
        """`items` is by the `id` of each one's content."""
        results: list[np.ndarray | BadFrameError] = []
        for start in range(0, len(contents), FETCHED_AT_ONCE):
            fetched = self._links.fetch(given := contents[start : start + FETCHED_AT_ONCE])
            if outage := next((one for one in fetched if isinstance(one, StoreOutageError)), None):
                raise outage
            rows = iter(
                self._monitor.extractor([one for one in fetched if not isinstance(one, BadFrameError)])
            )
            for content, picture in zip(given, fetched, strict=True):
                results.append(picture if isinstance(picture, BadFrameError) else next(rows))
                if not isinstance(picture, BadFrameError) and isinstance(results[-1], np.ndarray):
                    item = items[id(content)]
                    item.keepsake = self._keepsake(item, content, picture)
        return results

    def _keepsake(self, item: Encoded, content: Content, picture: Content) -> Keepsake | None:
        link = content.decode() if isinstance(content, Link) else None
        small = thumbnail(picture) if self._thumbnails else None
        copy = self._frame_store.keep(item.stream, picture) if self._frame_store and not link else None
        record = _kafka_place(item.position) if item.position else None
        return Keepsake(link, copy, small, record) if link or copy or small or record else None


def _kafka_place(position: Position) -> KafkaPlace:
    topic, _, partition = position.partition.rpartition("/")
    return KafkaPlace(topic, int(partition), position.offset, position.place)


def _sampled_out(message: Message, stream: str, arrived: _Arrived) -> Encoded:
    return Encoded(**arrived, id=message.id, stream=stream, time=message.time, skip="sampled_out")


def _answer_key(request_id: str, place: int) -> str:
    return f"{request_id}#{place}"
