"""Bodies: what real clients send decodes to what they were given."""

import base64
import json
import zlib
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from tritonclient.grpc import service_pb2

from driftsight import Frame, Reference, fit
from driftsight.errors import BadFrameError
from driftsight.service.wire.json_documents import read_json
from driftsight.service.wire.json_numbers import Numbers
from driftsight.service.wire.links import Link
from driftsight.service.wire.protobuf_schema import InferRequest, InferResponse, TypedContents
from tests.support import npy_bytes
from tests.wire import clients
from tests.wire.clients import FORMATS, Sent, as_json, b64, strings, v2_http, v2_protobuf
from tests.wire.support import PNG, contents, decode, noise, png, refusal, shown

SIDES = st.integers(8, 24)


@pytest.mark.parametrize("name", FORMATS)
@settings(max_examples=12)
@given(st.integers(0, 10**6), st.integers(1, 4), SIDES, SIDES, st.booleans())
def test_every_format_gives_back_the_very_pixels(name, seed, count, height, width, gzip):
    pixels = noise(seed, (count, height, width, 3))
    sent = FORMATS[name]([png(one) for one in pixels])
    np.testing.assert_array_equal(shown(sent.gzipped() if gzip and "gzip" not in name else sent), pixels)


@pytest.mark.parametrize(
    "document",
    [
        {"instances": [{"b64": b64(PNG)}]},
        {"instances": [b64(PNG)]},
        {"instances": [[{"b64": b64(PNG)}]]},
        {"instances": [{"data": b64(PNG), "target": 0}]},
        {"instances": [{"image_bytes": {"b64": b64(PNG)}, "key": "1", "outline": [[1, 2], [3]]}]},
        {"instances": [{"image": "data:image/png;base64," + b64(PNG), "camera": "rtsp://gate/1"}]},
        {"instances": [base64.encodebytes(PNG * 3).decode()]},
        {"instances": [base64.urlsafe_b64encode(PNG + b"!").decode().rstrip("=")]},
        {"instances": [{"pixels": noise(), "size": [12, 10]}], "signature_name": "serving_default"},
        {"instances": [{"pixels": noise()[None]}]},
        {"instances": noise()},
        {"inputs": [{"b64": b64(PNG)}]},
        {"inputs": noise()[None]},
        {"inputs": {"pixels": noise()[None], "mask": np.ones((1, 12, 10), int)}},
        {"inputs": [{"name": "x", "datatype": "UINT8", "shape": [1, 12, 10, 3], "data": noise()[None]}]},
        {"inputs": [{"name": "x", "datatype": "UINT8", "shape": [-1, 12, 10, 3], "data": noise().ravel()}]},
        {
            "inputs": [{"name": "x", "datatype": "BYTES", "shape": [1, 1], "data": [[b64(PNG)]]}],
            "outputs": [],
        },
        {"image": b64(PNG), "camera": "gate"},
    ],
)
@pytest.mark.parametrize("indent", [None, 2])
def test_the_ways_to_write_one_picture_in_json(document, indent):
    text = json.dumps(document, default=np.ndarray.tolist, indent=indent)
    for spelt in (text, text.replace("/", "\\/").replace("=", "\\u003d"), f"\ufeff\r\n{text}\r\n"):
        np.testing.assert_array_equal(shown(Sent(spelt.encode())), [noise()])


def test_binary_and_json_tensors_mix_and_need_no_length_header():
    first = clients.triton_http.InferInput("note", [1], "BYTES").set_data_from_numpy(strings(['"}]']), False)
    rest = clients._inputs(clients.triton_http, {"size": np.array([12, 10]), "image": strings([PNG])})
    body, _ = clients.triton_http.InferenceServerClient.generate_request_body([first, *rest])
    assert contents(Sent(body)) == contents(Sent(body, {"Inference-Header-Content-Length": "7"})) == [PNG]
    assert "binary tensors should have" in refusal(Sent(body[:-1]))
    assert "binary tensors should have" in refusal(Sent(body + b"!"))


def test_an_image_spelt_out_as_uint8_is_an_image():
    assert contents(v2_http({"encoded": np.frombuffer(PNG, np.uint8)[None]})) == [PNG]


def test_deflate_and_several_gzip_members():
    body = clients.v1_images([PNG]).value
    halves = Sent(body[:50]).gzipped().value + Sent(body[50:]).gzipped().value
    assert (
        contents(Sent(zlib.compress(body)))
        == contents(Sent(halves))
        == contents(Sent(PNG).gzipped())
        == [PNG]
    )
    assert "cut short" in refusal(Sent(halves[:-9]))


@pytest.mark.parametrize("index", [b"\0", b"\x02\x10"])
def test_a_schema_registrys_prefix_is_passed_over(index):
    sent = clients.seldon(v2_protobuf({"image": strings([PNG])}))
    assert contents(replace(sent, value=b"\0\0\0\0\x07" + index + sent.value)) == [PNG]
    assert contents(Sent(b"\0\0\0\0\x07" + clients.v1_images([PNG]).value)) == [PNG]


def test_the_schema_agrees_with_tritons():
    def compare(ours, theirs):
        for field in ours.fields:
            other = theirs.fields_by_number[field.number]
            if field.name == "contents":
                compare(TypedContents.DESCRIPTOR, other.message_type)
                continue
            assert (field.name, field.type, field.is_repeated) == (other.name, other.type, other.is_repeated)
            if field.message_type:
                compare(field.message_type, other.message_type)

    compare(InferRequest.DESCRIPTOR, service_pb2.ModelInferRequest.DESCRIPTOR)
    compare(InferResponse.DESCRIPTOR, service_pb2.ModelInferResponse.DESCRIPTOR)


def test_one_bad_image_leaves_the_rest_of_its_batch():
    assert contents(as_json({"instances": [b64(PNG), "not an image!", b64(PNG)]})) == [
        PNG,
        b"not an image!",
        PNG,
    ]


def test_two_pictures_in_one_request_need_a_choice():
    sent = v2_http({"left": noise(0)[None], "right": noise(1)[None]})
    assert refusal(sent) == "unsupported: it has 'left', 'right'; say which to use with --input-name"
    assert "but --input-name is 'top'" in refusal(sent, input_name="top")
    np.testing.assert_array_equal(shown(sent, input_name="right"), [noise(1)])


def test_links_are_marked_in_every_format():
    url = "s3://frames/a.png"
    for sent in (
        Sent(url.encode()),
        as_json({"instances": [{"url": url}]}),
        v2_protobuf({"u": strings([url])}),
    ):
        [content] = contents(sent)
        assert isinstance(content, Link)
        assert content == url.encode()


@settings(max_examples=20)
@given(arrays("f4", st.tuples(st.integers(1, 4), st.just(16)), elements=st.floats(-1e6, 1e6, width=32)))
def test_embeddings_come_through_exactly(embedding_reference, rows):
    reference = Reference.load(embedding_reference)
    for sent in (
        as_json({"instances": rows}),
        as_json({"instances": [{"vector": row, "box": [1, 2, 3, 4]} for row in rows]}),
        v2_http({"vector": rows[..., None, None], "pixels": noise()[None]}),
        v2_http({"vector": rows}, binary=False),
        v2_protobuf({"vector": rows}),
        v2_protobuf({"vector": rows}, raw=False),
    ):
        np.testing.assert_array_equal(contents(sent, reference), rows)
    assert contents(Sent(npy_bytes(rows[0])), reference) == [npy_bytes(rows[0])]


def test_frames_of_the_wrong_kind_for_the_reference_say_so(reference, embedding_reference):
    vectors = v2_http({"vector": np.ones((2, 512), "f4")})
    assert "fit the reference on embeddings" in refusal(vectors, Reference.load(reference))
    assert "embeddings of 16 numbers, not shape [2, 512]" in refusal(
        vectors, Reference.load(embedding_reference)
    )
    assert [row.shape for row in contents(vectors)] == [(512,), (512,)]


@settings(max_examples=40)
@given(arrays("f4", array_shapes(min_dims=2, max_dims=2, min_side=2), elements=st.floats(width=32)))
def test_outputs_come_through_exactly(rows):
    tensors = {"features": np.ones((len(rows), 64), "f4"), "class": rows.argmax(axis=1), "logits": rows}
    for sent in (
        clients.kserve(clients.v1_predictions(rows), "r1", "response"),
        clients.kserve(as_json({"outputs": tensors}), "r1", "response", structured=True),
        clients.kserve(
            clients.v1_predictions([{"label": "a", "scores": row} for row in rows]), "r1", "response"
        ),
        clients.mlserver_response(tensors),
        clients.v2_response(tensors, "r1"),
        clients.seldon(clients.v2_protobuf_response(tensors), side="outputs"),
    ):
        response = decode(sent)
        np.testing.assert_array_equal(response.outputs, rows)
        assert response.request_id == "r1"


@pytest.mark.parametrize(
    ("outputs", "expected"),
    [
        ({"y": np.array([2, 0])}, [2, 0]),
        ({"y": np.array([[2], [0]])}, [2, 0]),
        ({"y": np.array([0.25, 0.75])}, [[0.25, 0.75]]),
        ({"y": np.array([[0.25], [0.75]])}, [[0.25], [0.75]]),
        ({"y": np.array([[[[1.0]], [[2.0]]]])}, [[1.0, 2.0]]),
        ({"score": np.array([[0.5]]), "class": np.array([3])}, [3]),
    ],
)
def test_the_shapes_of_outputs(outputs, expected):
    assert decode(clients.v2_response(outputs, "r1")).outputs.tolist() == expected


def test_outputs_that_cannot_be_used_say_why():
    two = clients.v2_response({"a": np.ones((1, 2)), "b": np.ones((1, 3))}, "r1")
    assert "--output-name" in refusal(two)
    assert decode(two, output_name="b").outputs.shape == (1, 3)
    assert "not one row of classes" in refusal(clients.v2_response({"boxes": np.ones((1, 5, 4))}, "r1"))
    assert "no id" in refusal(clients.v1_predictions([[1, 2]]))


def plain(value):
    """What the standard parser gives."""
    if isinstance(value, Numbers):
        return json.loads(value.text)
    if isinstance(value, dict):
        return {key: plain(member) for key, member in value.items()}
    if isinstance(value, list):
        return list(map(plain, value))
    return value.decode() if isinstance(value, bytes) else value


TRICKY = st.text('"\\{}[],: a\né😀', max_size=8)
LEAVES = st.none() | st.integers() | st.floats(allow_nan=False) | TRICKY | TRICKY.map(lambda text: text * 600)
JSON = st.recursive(
    LEAVES, lambda inner: st.lists(inner, max_size=4) | st.dictionaries(TRICKY, inner, max_size=4)
)


@settings(max_examples=200)
@given(st.dictionaries(TRICKY, JSON, max_size=4), st.binary(max_size=8), st.booleans())
def test_json_is_read_as_the_standard_parser_reads_it(document, tail, ascii_only):
    read, rest = read_json(json.dumps(document, ensure_ascii=ascii_only).encode() + tail)
    assert (plain(read), bytes(rest)) == (document, tail)


@settings(max_examples=200)
@given(st.recursive(st.integers(0, 9), lambda inner: st.lists(inner, min_size=1, max_size=3), max_leaves=9))
def test_arrays_are_regular_exactly_when_numpy_says_so(value):
    text = json.dumps([value]).encode()
    try:
        expected = np.array([value])
    except ValueError:
        with pytest.raises(BadFrameError):
            Numbers.of(text).read()
    else:
        assume(expected.ndim <= 8)
        np.testing.assert_array_equal(Numbers.of(text).read(), expected, strict=True)


def test_an_array_of_many_chunks():
    values = np.random.default_rng(0).normal(size=(300, 200))
    np.testing.assert_array_equal(Numbers.of(json.dumps(values.tolist()).encode()).read(), values)


def test_a_binary_response_under_its_requests_length_header():
    logits = np.array([[2.0, -1.0]], "f4")
    body = v2_http({"logits": logits}, request_id="r1").value.replace(b'"inputs"', b'"outputs"')
    response = decode(Sent(body, {"Inference-Header-Content-Length": "999"}))
    assert (response.request_id, response.outputs.tolist()) == ("r1", logits.tolist())


def test_the_references_outputs_say_which_tensor_and_axis_hold_the_classes():
    rows = np.random.default_rng(0).normal(size=(200, 16))
    three, one = (
        fit([Frame(place, row, output=row[:width]) for place, row in enumerate(rows)], window=20)
        for width in (3, 1)
    )
    heads = clients.v2_response({"logits": rows[:2, :5], "head": rows[:2, :3]}, "r1")
    np.testing.assert_array_equal(decode(heads, three).outputs, rows[:2, :3])
    flat = clients.v2_response({"y": rows[0, :3]}, "r1")
    assert [decode(flat, reference).outputs.shape for reference in (three, one)] == [(1, 3), (3, 1)]
