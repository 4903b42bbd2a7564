"""The Open Inference Protocol as JSON, with or without binary tensors after it."""

from functools import partial
from typing import Any

from driftsight.errors import BadFrameError
from driftsight.service.wire.json_documents import Document, as_text
from driftsight.service.wire.json_numbers import Numbers
from driftsight.service.wire.limits import MOST_AXES, check_count
from driftsight.service.wire.tensors import Batch, Payload, Tensor, Values, from_numbers, from_raw
from driftsight.service.wire.v1 import read_strings, small_fields


def is_v2(document: Document) -> bool:
    """V1's columns have the same keys, but no datatypes."""
    listed = document.get(_key(document))
    return isinstance(listed, list) and all(isinstance(one, dict) and "datatype" in one for one in listed)


def read_v2(document: Document, rest: memoryview) -> Payload:
    """Binary tensors are counted back from the body's end, so their header is not needed."""
    listed = document[_key(document)]
    sizes = [_binary_size(tensor) for tensor in listed]
    total = sum(size or 0 for size in sizes)
    if (start := len(rest) - total) < 0 or bytes(rest[:start]).strip(b" \r\n"):
        raise BadFrameError("corrupt", f"its binary tensors should have {total:,} bytes, not {len(rest):,}")
    batch = Batch()
    for tensor, size in zip(listed, sizes, strict=True):
        raw = None if size is None else rest[start : (start := start + size)]
        batch.tensors.append(Tensor(as_text(tensor.get("name")) or "", partial(_read, tensor, raw)))
        batch.fields |= small_fields({"parameters": tensor.get("parameters")})
    batch.fields |= small_fields(document)
    name = "v2-binary" if total else "v2-json"
    return Payload(name, [batch], _key(document) == "outputs", as_text(document.get("id")))


def _key(document: Document) -> str:
    return "outputs" if document.get("inputs") is None else "inputs"


def _binary_size(tensor: Document) -> int | None:
    parameters = tensor.get("parameters")
    size = parameters.get("binary_data_size") if isinstance(parameters, dict) else None
    if size is not None and not (isinstance(size, int) and 0 <= size < 2**63):
        raise BadFrameError("corrupt", "a binary_data_size is not a number of bytes")
    return size


def _read(tensor: Document, raw: memoryview | None) -> Values:
    datatype, data = (as_text(tensor["datatype"]) or "").upper(), tensor.get("data")
    if raw is not None:
        return from_raw(raw, datatype, _shape(tensor.get("shape")))
    if isinstance(data, Numbers):
        # Some clients spell out an encoded image's bytes.
        return from_numbers(data.read(), datatype.replace("BYTES", "UINT8"), _shape(tensor.get("shape")))
    if data is None:
        raise BadFrameError("unsupported", "a tensor has no data; shared memory cannot be watched")
    return read_strings(data)


def _shape(value: Any) -> list[int]:
    if isinstance(value, Numbers):
        check_count(len(value.punctuation) - 1, MOST_AXES, "axes in one tensor")
        if (shape := value.read()).ndim == 1 and (shape.dtype.kind == "i" or not shape.size):
            return list(shape.tolist())
    raise BadFrameError("corrupt", "a tensor's shape is not a list of whole numbers")
