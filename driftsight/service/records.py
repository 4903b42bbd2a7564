"""What a Kafka record says: the image is its value, and the stream its `x-stream` header or its key."""

from confluent_kafka import Message

from driftsight.features.frames import DEFAULT_STREAM, Frame
from driftsight.features.times import LAST_SECOND
from driftsight.service.state import Position

STREAM_HEADER = "x-stream"


def partition_name(topic: str | None, partition: int | None) -> str:
    return f"{topic}/{partition}"


def read_record(record: Message) -> tuple[Frame, Position]:
    _, milliseconds = record.timestamp()
    position = Position(
        partition_name(record.topic(), record.partition()), record.offset() or 0, milliseconds
    )
    frame = Frame(
        id=f"{position.partition}/{position.offset}",
        content=record.value() or b"",
        stream=stream_name(_stream_header(record) or record.key()),
        time=milliseconds / 1000 if 0 < milliseconds / 1000 < LAST_SECOND else None,
    )
    return frame, position


def stream_name(raw: bytes | None) -> str:
    # Binary keys, such as Java's longs, stay distinct.
    return raw.decode(errors="backslashreplace") if raw else DEFAULT_STREAM


def _stream_header(record: Message) -> bytes | None:
    try:
        headers = dict(record.headers() or ())
    except (UnicodeDecodeError, SystemError):  # A header's name is not UTF-8.
        return None
    values = [value for name, value in headers.items() if name.lower() == STREAM_HEADER]
    return next((value for value in values if isinstance(value, bytes)), None)
