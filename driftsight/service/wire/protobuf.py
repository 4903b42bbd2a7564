"""The Open Inference Protocol as protobuf."""

from functools import partial
from typing import Any

import numpy as np
from google.protobuf.descriptor import Descriptor, FieldDescriptor
from google.protobuf.message import DecodeError

from driftsight.errors import BadFrameError
from driftsight.service.wire.json_documents import as_text
from driftsight.service.wire.limits import MOST_NUMBERS, MOST_PARTS, check_count
from driftsight.service.wire.protobuf_schema import InferRequest, InferResponse
from driftsight.service.wire.tensors import Batch, Payload, Tensor, Values, from_numbers, from_raw

# The tags of fields 1 to 5. No image starts with any of them.
_FIRST_TAGS = (b"\x0a", b"\x12", b"\x1a", b"\x22", b"\x2a")
_VARINT, _DELIMITED = 0, 2
_FIXED_SIZES = {1: 8, 5: 4}
_NOT_VARINTS = (
    FieldDescriptor.TYPE_STRING,
    FieldDescriptor.TYPE_BYTES,
    FieldDescriptor.TYPE_FLOAT,
    FieldDescriptor.TYPE_DOUBLE,
)


def is_protobuf(body: bytes) -> bool:
    return body.startswith(_FIRST_TAGS)


def read_protobuf(body: bytes, is_response: bool) -> Payload:
    """The two messages are too alike for the bytes to say which they are."""
    kind = InferResponse if is_response else InferRequest
    try:
        _Census(body).take(kind.DESCRIPTOR, 0, len(body))
        message = kind.FromString(body)
    except (DecodeError, IndexError):
        raise BadFrameError("corrupt", "it is neither an image nor a whole protobuf message") from None
    listed = message.outputs if is_response else message.inputs
    raws = message.raw_output_contents if is_response else message.raw_input_contents
    if raws and len(raws) != len(listed):
        raise BadFrameError("corrupt", f"it has {len(listed)} tensors, but raw contents for {len(raws)}")
    batch = Batch(fields={name: getattr(message, name) for name in ("model_name", "model_version", "id")})
    for place, tensor in enumerate(listed):
        batch.tensors.append(Tensor(as_text(tensor.name) or "", partial(_read, tensor, raws, place)))
        batch.fields |= _parameters(tensor)
    batch.fields |= _parameters(message)
    return Payload("v2-protobuf", [batch], is_response, as_text(message.id))


def _parameters(owner: Any) -> dict[str, object]:
    return {
        f"parameters.{as_text(entry.key)}": value
        for entry in owner.parameters
        for _, value in entry.value.ListFields()
    }


def _read(tensor: Any, raws: Any, place: int) -> Values:
    datatype = as_text(tensor.datatype) or ""
    if raws:
        return from_raw(raws[place], datatype, tensor.shape)
    for field, values in tensor.contents.ListFields():
        is_text = field.type == FieldDescriptor.TYPE_BYTES
        return list(values) if is_text else from_numbers(np.asarray(values), datatype, tensor.shape)
    raise BadFrameError("empty", "a tensor has no contents; if it is a response, name its --responses-topic")


class _Census:
    """Counts fields before they are parsed, since two bytes of an empty one become up to a hundred."""

    def __init__(self, body: bytes) -> None:
        self._body = body
        self._fields = self._varint_bytes = 0

    def take(self, schema: Descriptor, position: int, end: int) -> None:
        while position < end:
            self._fields += 1
            check_count(self._fields, MOST_PARTS, "fields")
            tag, position = self._varint(position)
            if (wire_type := tag & 7) == _VARINT:
                _, position = self._varint(position)
            elif wire_type in _FIXED_SIZES:
                position += _FIXED_SIZES[wire_type]
            elif wire_type == _DELIMITED and tag < 2**32:
                size, start = self._varint(position)
                if (position := start + size) <= end and (field := schema.fields_by_number.get(tag >> 3)):
                    self._take_field(field, start, position)
            else:
                raise DecodeError
        if position != end:
            raise DecodeError

    def _take_field(self, field: FieldDescriptor, start: int, end: int) -> None:
        if field.message_type:
            self.take(field.message_type, start, end)
        elif field.type not in _NOT_VARINTS:
            self._varint_bytes += end - start
            check_count(self._varint_bytes, MOST_NUMBERS, "bytes of typed integers")

    def _varint(self, position: int) -> tuple[int, int]:
        value = 0
        for place in range(10):
            value |= ((byte := self._body[position + place]) & 0x7F) << 7 * place
            if byte < 0x80:
                return value, position + place + 1
        raise DecodeError
