"""TensorFlow Serving's JSON, which KServe calls V1: rows of `instances`, or columns of `inputs`."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from driftsight.errors import BadFrameError
from driftsight.service.wire.json_documents import Document, as_bytes, as_text
from driftsight.service.wire.json_numbers import Numbers
from driftsight.service.wire.limits import MOST_FRAMES, check_count
from driftsight.service.wire.tensors import Batch, Payload, Tensor, Values

ROWS = ("instances", "predictions")
REQUESTS = ("instances", "inputs")
RESPONSES = ("predictions", "outputs")


def read_v1(document: Document) -> Payload:
    """An object with none of V1's keys is taken as one row."""
    key = next((key for key in (*REQUESTS, *RESPONSES) if document.get(key) is not None), None)
    fields, value = small_fields(document), document[key] if key else [document]
    if key in (*ROWS, None) and isinstance(value, list):
        check_count(len(value), MOST_FRAMES, "frames")
        batches = [Batch(list(_tensors(row, "", key, in_row=True)), fields) for row in value]
    else:
        batches = [Batch(list(_tensors(value, "", key, in_row=False)), fields)]
    return Payload("v1" if key else "json", batches, key in RESPONSES, as_text(document.get("id")))


def small_fields(document: Document, path: str = "") -> dict[str, object]:
    """Each value outside any array, by its dotted path."""
    fields: dict[str, object] = {}
    for key, value in document.items():
        fields |= (
            small_fields(value, _joined(path, key))
            if isinstance(value, dict)
            else {_joined(path, key): value}
        )
    return fields


def read_strings(value: Any) -> list[bytes]:
    """A string, or nested lists of them. Each may be wrapped as {"b64": ...}."""
    if isinstance(value, list):
        return [string for item in value for string in read_strings(item)]
    string = value.get("b64") if isinstance(value, dict) else value
    if not isinstance(string, str | bytes):
        raise BadFrameError("unsupported", "one of its arrays is neither all numbers nor all strings")
    return [as_bytes(string)]


def _tensors(value: Any, path: str, key: str | None, in_row: bool) -> Iterator[Tensor]:
    if isinstance(value, dict):
        for name, member in value.items():
            yield from _tensors(member, path if name == "b64" else _joined(path, name), key, in_row)
    elif value is not None:
        # An object of a sender's own design may hold one frame or a batch.
        yield Tensor(path or key or "b64", partial(_read, value, in_row and bool(key)), batched=bool(key))


def _read(value: Any, in_row: bool) -> Values:
    if isinstance(value, Numbers):
        return value.read()[None] if in_row else value.read()
    if isinstance(value, int | float):
        return np.array([value])
    return read_strings(value)


def _joined(path: str, name: str) -> str:
    # Cut, so that many short keys below a long path cannot multiply it.
    return f"{path}.{name}"[-200:] if path else name
