"""Tells the formats apart by their bytes, since content types are often missing or wrong."""

from driftsight.errors import BadFrameError
from driftsight.service.wire.envelope import Envelope
from driftsight.service.wire.json_documents import Document, is_json, read_json
from driftsight.service.wire.packing import unpack
from driftsight.service.wire.protobuf import is_protobuf, read_protobuf
from driftsight.service.wire.tensors import Payload
from driftsight.service.wire.v1 import read_v1
from driftsight.service.wire.v2 import is_v2, read_v2

# A JSON object with the bytes after it, or else the bytes alone.
Body = tuple[Document | None, bytes | memoryview]


def open_body(envelope: Envelope) -> tuple[Envelope, Body]:
    """A structured CloudEvent gives way to its own envelope and its data."""
    if envelope.content_type.startswith(b"application/cloudevents-batch"):
        raise BadFrameError("unsupported", "it is a batch of CloudEvents; send them one by one")
    document, rest = _parse(envelope.message.value)
    if document is None or not (envelope.is_structured or "specversion" in document):
        return envelope, (document, rest)
    envelope, data = Envelope.of_structured(envelope.message, document)
    return envelope, _parse(data) if isinstance(data, bytes) else (data, b"")


def read_payload(body: Body, envelope: Envelope) -> Payload | bytes | None:
    """Bytes for a native frame, and None for a server's report of an error."""
    document, rest = body
    if document is None:
        if not is_protobuf(data := bytes(rest)):
            return data
        # Seldon copies this header from a request to its response, so the topic comes first.
        said = envelope.message.headers.get("seldon-infer-type", b"").lower().endswith(b"response")
        return read_protobuf(data, said if envelope.is_response is None else envelope.is_response)
    if is_v2(document):
        return read_v2(document, memoryview(rest))
    if bytes(rest).strip():
        raise BadFrameError("corrupt", "it has more bytes after its JSON")
    return None if document.keys() == {"error"} else read_v1(document)


def _parse(packed: bytes) -> Body:
    return read_json(body) if is_json(body := unpack(packed)) else (None, body)
