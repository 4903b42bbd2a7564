"""From a message to its frames, or to the model's outputs."""

from driftsight.features.frames import DEFAULT_STREAM, Frame
from driftsight.monitor.reference import Reference
from driftsight.service.wire.messages import Message, Request, Response
from driftsight.settings import FormatOptions


class Decoder:
    """Safe to call from any thread."""

    def __init__(self, options: FormatOptions, reference: Reference | None = None) -> None:
        self._options, self._reference = options, reference

    def stream_of(self, message: Message) -> str | None:
        if message.is_response:
            return None
        raw = message.headers.get("x-stream") or message.key
        return raw.decode(errors="backslashreplace") if raw else message.stream or DEFAULT_STREAM

    def is_response(self, message: Message) -> bool:
        return message.is_response

    def decode(self, message: Message) -> Request | Response | None:
        if (stream := self.stream_of(message)) is None:
            return None
        return Request("native", [Frame(message.id, message.value, stream, message.time)])
