import gzip
import io
import tracemalloc

import numpy as np
import pytest
from PIL import Image

from driftsight.service.wire.limits import MOST_FRAMES, MOST_LINKS, MOST_NUMBERS
from tests.wire.clients import Sent, as_json, b64, service_pb2, strings, v1_images, v2_http, v2_protobuf
from tests.wire.support import PNG, contents, refusal

MANY = 2_000_000


def tensor(shape, datatype="UINT8", data=(1, 2, 3)):
    return as_json({"inputs": [{"name": "x", "shape": shape, "datatype": datatype, "data": data}]}).value


def protobuf(**fields):
    request = service_pb2.ModelInferRequest(model_name="gate")
    request.inputs.add(name="x", datatype="UINT8", **fields)
    return request.SerializeToString()


def huge_pictures():
    file = io.BytesIO()
    Image.new("1", (8900, 8900)).save(file, "PNG")
    return v1_images([file.getvalue()] * 13).value


HOSTILE = {
    "gzip": (lambda: gzip.compress(bytes(2**26), 6), "oversized: it inflates to more than 32 MB"),
    "gzip members": (lambda: gzip.compress(b"") * 1000, "gzip members"),
    "nested objects": (lambda: b'{"a":' * MANY, "more than 32 levels of nesting"),
    "open arrays": (lambda: b'{"instances":' + b"[" * MANY, "more than 32 levels of nesting"),
    "nested arrays": (lambda: b'{"instances":' + b"[" * MANY + b"]" * MANY + b"}", "more than 8 axes"),
    "empty objects": (lambda: b'{"instances":[' + b"{}," * MANY, "more than 100,000 strings and brackets"),
    "quotes": (lambda: b'{"a":"' + b'\\"' * MANY, "more than 100,000 strings and brackets"),
    "loose numbers": (lambda: b'{"a":["",' + b"0.5," * MANY + b"1]}", "over 4 MB of JSON"),
    "numbers": (lambda: b'{"instances":[' + b"0," * (MOST_NUMBERS + 1) + b"0]}", "16,777,216 numbers"),
    "digits": (lambda: b'{"instances":[' + b"9" * MANY + b"]}", "corrupt"),
    "a vast shape": (lambda: tensor([10**6] * 4), "cannot hold its 3 values"),
    "a shape that overflows": (lambda: tensor([2**62, 4, -1]), "cannot hold its 3 values"),
    "a negative shape": (lambda: tensor([-1, -3]), "cannot hold its 3 values"),
    "no pixels": (lambda: tensor([10**9, 0, 8, 3], data=[]), "holds no values"),
    "wrapping values": (lambda: tensor([1, 1, 1, 3], data=[1, 2, 256]), "do not fit that type"),
    "a long side": (lambda: v2_http({"x": np.zeros((1, 2, 70_000, 1), "u1")}).value, "pixels a side"),
    "tiny pictures": (lambda: v2_http({"x": np.zeros((MANY, 2, 2, 1), "u1")}).value, "1,024 frames"),
    "rows": (lambda: as_json({"instances": ["a"] * (MOST_FRAMES + 1)}).value, "1,024 frames"),
    "strings": (lambda: v2_protobuf({"x": strings([b""] * 5000)}).value, "1,024 strings"),
    "links": (lambda: as_json({"instances": ["s3://a/b"] * (MOST_LINKS + 1)}).value, "128 links"),
    "huge pictures": (huge_pictures, "1,000,000,000 pixels in all"),
    "empty tensors": (lambda: b"\x2a\x00" * MANY, "100,000 fields"),
    "tensors": (lambda: b"\x2a\x00" * 300, "256 tensors"),
    "many axes": (lambda: protobuf(shape=[1] * 99, contents={"uint_contents": [1]}), "more than 8 axes"),
    "wide pixels": (
        lambda: protobuf(shape=[1, 2], contents={"uint_contents": [1, 257]}),
        "do not fit that type",
    ),
    "varints": (lambda: protobuf(contents={"int_contents": [-1] * MANY}), "bytes of typed integers"),
}


@pytest.mark.parametrize("name", HOSTILE)
def test_a_message_past_a_limit_is_refused_in_little_memory(name):
    make, expected = HOSTILE[name]
    sent = Sent(make())
    tracemalloc.start()
    try:
        assert expected in refusal(sent)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < (70 * 2**20 if name == "gzip" else 2**21 + 6 * len(sent.value))


def test_a_message_at_the_limits_is_taken():
    rows = [{"image": {"b64": b64(PNG)}, "camera": "gate", "box": [1, 2, 3, 4]}] * MOST_FRAMES
    assert contents(as_json({"instances": rows})) == [PNG] * MOST_FRAMES
    [black] = contents(v2_http({"x": np.zeros((1, 3, 1080, 1920), "f4")}).gzipped())
    assert (black.shape, black.max()) == ((1080, 1920, 3), 0)
