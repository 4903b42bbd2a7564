"""Counts a protobuf message's fields before it is parsed, since an empty one's two bytes become a hundred."""

from typing import Any

from google.protobuf.descriptor import Descriptor, FieldDescriptor
from google.protobuf.message import DecodeError

from driftsight.errors import BadFrameError
from driftsight.service.wire.limits import MOST_NUMBERS, MOST_PARTS, check_count

LONGEST_VARINT = 10

_VARINT, _DELIMITED = 0, 2
_FIXED_SIZES = {1: 8, 5: 4}
_NOT_VARINTS = (
    FieldDescriptor.TYPE_STRING,
    FieldDescriptor.TYPE_BYTES,
    FieldDescriptor.TYPE_FLOAT,
    FieldDescriptor.TYPE_DOUBLE,
)


class BoundedParser:
    """All that one of them parses counts towards the limits."""

    def __init__(self) -> None:
        self._fields = self._varint_bytes = 0

    def parse(self, kind: Any, data: bytes) -> Any:
        self._count(kind.DESCRIPTOR, data, 0, len(data))
        try:
            return kind.FromString(data)
        except DecodeError:
            raise _damaged() from None

    def _count(self, schema: Descriptor, data: bytes, position: int, end: int) -> None:
        while position < end:
            self._fields += 1
            check_count(self._fields, MOST_PARTS, "fields")
            tag, position = read_varint(data, position)
            if (wire_type := tag & 7) == _VARINT:
                _, position = read_varint(data, position)
            elif wire_type in _FIXED_SIZES:
                position += _FIXED_SIZES[wire_type]
            elif wire_type == _DELIMITED and tag < 2**32:
                size, start = read_varint(data, position)
                if (position := start + size) <= end and (field := schema.fields_by_number.get(tag >> 3)):
                    self._count_within(field, data, start, position)
            else:
                raise _damaged()
        if position != end:
            raise _damaged()

    def _count_within(self, field: FieldDescriptor, data: bytes, start: int, end: int) -> None:
        if field.message_type:
            self._count(field.message_type, data, start, end)
        elif field.type not in _NOT_VARINTS:
            self._varint_bytes += end - start
            check_count(self._varint_bytes, MOST_NUMBERS, "bytes of typed integers")


def read_varint(data: bytes, position: int) -> tuple[int, int]:
    """With the position after it."""
    value = 0
    for place, byte in enumerate(data[position : position + LONGEST_VARINT]):
        value |= (byte & 0x7F) << 7 * place
        if byte < 0x80:
            return value, position + place + 1
    raise _damaged()


def _damaged() -> BadFrameError:
    return BadFrameError("corrupt", "it is neither an image nor a whole protobuf message")
