"""A frame's stream: from a header, else a field, else the key, else the query."""

from driftsight.errors import BadFrameError
from driftsight.features.frames import DEFAULT_STREAM, LONGEST_STREAM_NAME
from driftsight.service.wire.envelope import Envelope
from driftsight.service.wire.json_documents import as_text
from driftsight.service.wire.packing import is_file
from driftsight.service.wire.tensors import Batch
from driftsight.settings import FormatOptions

STREAM_HEADER = "x-stream"
# Clients write a body's id near its start or its end.
GLANCE = 256


class StreamNames:
    def __init__(self, options: FormatOptions) -> None:
        self._header, self._field = options.stream_header, options.stream_field

    def before_reading(self, envelope: Envelope) -> str | None:
        """None if the body may have a say."""
        if given := self.in_headers(envelope):
            return given
        key, value = envelope.message.key, envelope.message.value
        key_may_be_id = key and not is_file(value) and (key in value[:GLANCE] or key in value[-GLANCE:])
        return None if self._field or key_may_be_id else self.fallback(envelope, None)

    def in_headers(self, envelope: Envelope) -> str | None:
        return _cut(envelope.header(STREAM_HEADER) or (self._header and envelope.header(self._header)))

    def in_fields(self, batch: Batch, count: int) -> list[str | None]:
        """For each of `count` frames."""
        if not self._field:
            return [None] * count
        if not (tensor := batch.named(self._field)):
            return [
                _cut(batch.fields.get(self._field, batch.fields.get(f"parameters.{self._field}")))
            ] * count
        values = tensor.values
        if (size := len(values) if isinstance(values, list) else values.size) not in (1, count):
            raise BadFrameError("bad_stream", f"--stream-field has {size:,} values for {count:,} frames")
        names = values if isinstance(values, list) else values.ravel().tolist()
        return list(map(_cut, names)) * (count // size)

    def fallback(self, envelope: Envelope, id_in_body: str | None) -> str:
        key = as_text(envelope.message.key)
        is_name = key and key != id_in_body and not envelope.key_is_request_id
        return _cut(key if is_name else envelope.message.stream) or DEFAULT_STREAM


def _cut(value: object) -> str | None:
    """A name that is too long is refused later, and until then takes up little memory."""
    return (text := as_text(value)) and text[: LONGEST_STREAM_NAME + 1]
