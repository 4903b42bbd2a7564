"""The Open Inference Protocol as protobuf."""

from functools import partial
from typing import Any

import numpy as np
from google.protobuf.descriptor import FieldDescriptor

from driftsight.errors import BadFrameError
from driftsight.service.wire.json_documents import as_text
from driftsight.service.wire.protobuf_limits import BoundedParser, read_varint
from driftsight.service.wire.protobuf_schema import InferRequest, InferResponse, TypedContents
from driftsight.service.wire.tensors import Batch, Payload, Tensor, Values, from_numbers, from_raw, shaped

# The tags of fields 1 to 5. No image starts with any of them.
_FIRST_TAGS = (b"\x0a", b"\x12", b"\x1a", b"\x22", b"\x2a")
_PACKED_UINTS = b"\x22"


def is_protobuf(body: bytes) -> bool:
    return body.startswith(_FIRST_TAGS)


def read_protobuf(body: bytes, is_response: bool) -> Payload:
    """The two messages are too alike for the bytes to say which they are."""
    parser = BoundedParser()
    message = parser.parse(InferResponse if is_response else InferRequest, body)
    listed = message.outputs if is_response else message.inputs
    raws = message.raw_output_contents if is_response else message.raw_input_contents
    if raws and len(raws) != len(listed):
        raise BadFrameError("corrupt", f"it has {len(listed)} tensors, but raw contents for {len(raws)}")
    batch = Batch(fields={name: getattr(message, name) for name in ("model_name", "model_version", "id")})
    for place, tensor in enumerate(listed):
        batch.tensors.append(Tensor(as_text(tensor.name) or "", partial(_read, parser, tensor, raws, place)))
        batch.fields |= _parameters(tensor)
    batch.fields |= _parameters(message)
    return Payload("v2-protobuf", [batch], is_response, as_text(message.id))


def _parameters(owner: Any) -> dict[str, object]:
    return {
        f"parameters.{as_text(entry.key)}": value
        for entry in owner.parameters
        for _, value in entry.value.ListFields()
    }


def _read(parser: BoundedParser, tensor: Any, raws: Any, place: int) -> Values:
    datatype = as_text(tensor.datatype) or ""
    if raws:
        return from_raw(raws[place], datatype, tensor.shape)
    contents = tensor.contents
    if datatype == "UINT8" and (pixels := _packed_uint8(contents)) is not None:
        return shaped(pixels, tensor.shape)
    for field, values in parser.parse(TypedContents, contents).ListFields():
        is_text = field.type == FieldDescriptor.TYPE_BYTES
        return list(values) if is_text else from_numbers(np.asarray(values), datatype, tensor.shape)
    raise BadFrameError("empty", "a tensor has no contents; if it is a response, name its --responses-topic")


def _packed_uint8(contents: bytes) -> np.ndarray | None:
    """A varint below 256 is that very byte, and from 128 a 1 after it. This is thrice as fast as parsing."""
    if not contents.startswith(_PACKED_UINTS):
        return None
    size, start = read_varint(contents, 1)
    packed = np.frombuffer(contents, np.uint8, offset=start)
    is_second = np.concatenate([[False], packed >= 128])
    if size != len(packed) or is_second[-1] or (is_second[:-1] & (packed != 1)).any():
        return None
    return np.concatenate([packed[part].compress(~is_second[:-1][part]) for part in _parts(size)])


def _parts(size: int) -> list[slice]:
    # Compressing takes eight bytes for each that it keeps.
    return [slice(start, start + 2**20) for start in range(0, size + 1, 2**20)]
