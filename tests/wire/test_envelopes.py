"""Streams, times, ids and what is ignored."""

import json
from dataclasses import replace

import numpy as np
import pytest
from confluent_kafka import Consumer, TopicPartition
from hypothesis import given, settings
from hypothesis import strategies as st
from kafka import KafkaProducer

from driftsight import Reference
from driftsight.demo.broker import EmbeddedBroker
from driftsight.service.transports import from_record
from driftsight.service.wire.messages import Response
from tests.wire import clients
from tests.wire.clients import ARRIVAL, FORMATS, Sent, as_json, b64, kserve, mlserver, seldon, strings
from tests.wire.support import PNG, contents, decode, decoder, noise, refusal, streams

V1 = clients.v1_images([PNG])
V2 = clients.v2_http({"image": strings([b64(PNG)])}, binary=False)
PROTOBUF = clients.v2_protobuf({"image": strings([PNG])})
LOGITS = {"logits": np.array([[2.0, -1.0]], "f4")}
PREDICTIONS = clients.v1_predictions(LOGITS["logits"])
NAMES = st.text(st.characters(exclude_categories=["Cs", "Cc"]), min_size=1, max_size=30)


@pytest.mark.parametrize("name", FORMATS)
def test_x_stream_names_the_stream_in_every_format(name):
    sent = FORMATS[name]([PNG, PNG])
    named = replace(sent, key="key").with_headers({"X-Stream": "tor-süd"})
    assert streams(named) == ["tor-süd"] * 2
    assert decoder().stream_of(named.message()) == (None if "structured" in name else "tor-süd")
    assert [frame.id for frame in decode(sent).frames] == ["m#0", "m#1"]


@settings(max_examples=40)
@given(NAMES, NAMES, st.integers(1, 4 * 10**12), st.sampled_from(["", "logs"]), st.booleans())
def test_an_event_keeps_its_camera_id_and_time(camera, event_id, milliseconds, topic, structured):
    time = milliseconds / 1000
    how = {"topic": topic, "structured": structured, "time": time, "copied": {"X-Camera-Id": camera}}
    request, response = (
        decode(kserve(body, event_id, kind, **how), stream_header="x-camera-id")
        for body, kind in ((V1, "request"), (PREDICTIONS, "response"))
    )
    [frame] = request.frames
    assert (frame.content, frame.stream, frame.time) == (PNG, camera, pytest.approx(time, abs=1e-5))
    assert (request.request_id, response.request_id, response.stream) == (event_id, event_id, camera)


def test_gos_logger_writes_nanoseconds_and_encodes_no_header():
    headers = {
        "Ce-Type": "org.kubeflow.serving.inference.request",
        "Ce-Time": "1970-01-02T01:00:00.250000001+01:00",
        "Ce-Metadata": '{"X-Stream":["cam%22 7"]}',
        "Ce-Endpoint": "",
    }
    [frame] = decode(V1.with_headers(headers)).frames
    assert (frame.stream, frame.time) == ("cam%22 7", 86_400.25)
    for time in ("soon", "0001-01-01T00:00:00Z"):
        assert decode(V1.with_headers(headers | {"Ce-Time": time})).frames[0].time == ARRIVAL


def test_a_structured_event_is_known_without_its_content_type():
    sent = kserve(V1, structured=True)
    assert decode(Sent(sent.value), stream_header="inferenceservicename").frames[0].stream == "gate"


def test_a_frame_logged_by_transformer_and_predictor_counts_once(caplog):
    events = [kserve(V1, "a", component="transformer"), kserve(as_json({"instances": [noise()]}), "b")]
    for component, expected in (("predictor", [None, "b"]), ("transformer", ["a", None])):
        decoded = [decode(event, component=component) for event in events]
        assert [one and one.request_id for one in decoded] == expected
    one = decoder()
    caplog.clear()
    assert [one.stream_of(events[0].message()), one.decode(events[0].message())] == [None, None]
    assert caplog.messages == ["Ignoring events whose component is 'transformer'; see --component."]


@pytest.mark.parametrize(
    "sent",
    [
        Sent(b"", key="gate", topic="frames"),
        Sent(b"no such model", {"seldon-pipeline-errors": "gate"}, "3.gates.r1", "frames"),
        Sent(b"no such model", topic="seldon.plant.errors.errors"),
        as_json({"error": "no such model"}),
        kserve(V1, component="explainer"),
        kserve(V1, type="dev.knative.sources.ping"),
        kserve(V1, type="dev.knative.sources.ping", structured=True),
    ],
)
def test_what_holds_no_frame_is_ignored(sent):
    assert decode(sent) is None


def test_a_further_type_of_event_can_be_watched():
    assert contents(kserve(Sent(PNG), type="plant.frame"), event_type="plant.frame") == [PNG]


def test_keys_name_streams_unless_they_are_request_ids():
    for sent in (
        Sent(PNG),
        V1,
        V2,
        PROTOBUF,
        kserve(V1, topic="logs"),
        V1.with_headers({"pipeline": "night"}),
    ):
        assert streams(sent.on("frames", "cam-07")) == ["cam-07"]
        assert decoder().stream_of(sent.on("frames", "cam-07").message()) == "cam-07"
    for sent in (
        seldon(PROTOBUF),
        seldon(V2),
        replace(seldon(PROTOBUF), topic="mirror"),
        replace(seldon(PROTOBUF), headers={}),
        mlserver(V2),
        kserve(V1, "r1", topic="logs", partitionkey="r1"),
        clients.v2_http({"image": strings([PNG])}, request_id="r1").on("frames", "r1"),
    ):
        assert (streams(sent), decode(sent).request_id) == (["default"], "r1")
        assert decoder().stream_of(sent.message()) in ("default", None)


def test_the_order_of_the_places_that_name_a_stream():
    body = clients.v2_http({"image": strings([PNG])}, parameters={"camera": "field"}).on("frames", "key")
    options = {"stream_header": "X-Camera-Id", "stream_field": "camera"}
    assert streams(body.with_headers({"x-camera-id": "own", "x-stream": "ours"}), **options) == ["ours"]
    assert streams(body.with_headers({"x-camera-id": "own"}), **options) == ["own"]
    assert streams(body, **options) == ["field"]
    assert decoder(**options).stream_of(body.message()) is None
    assert streams(V1.on("frames", "key"), **options) == ["key"]
    assert decoder().decode(V1.message(stream="query")).frames[0].stream == "query"
    assert decoder().stream_of(Sent(b"").message(stream="query")) == "query"


def test_a_field_names_a_whole_batch_or_each_frame():
    images, cameras = strings([PNG, PNG]), strings(["a", "b"])
    for sent, expected in (
        (clients.v2_protobuf({"image": images}, parameters={"camera": 0}), "00"),
        (clients.v2_protobuf({"image": images, "camera": cameras}), "ab"),
        (clients.v2_http({"image": images, "camera": np.array([[7], [8]])}), "78"),
        (as_json({"instances": [{"image": b64(PNG), "meta": {"camera": name}} for name in "ab"]}), "ab"),
        (as_json({"camera": "a", "instances": [b64(PNG)] * 2}), "aa"),
        (as_json({"inputs": {"image": [b64(PNG)] * 2, "camera": ["a"]}}), "aa"),
    ):
        assert streams(sent, stream_field="camera") == list(expected)
    uneven = clients.v2_http({"image": images, "camera": strings("abc")})
    assert refusal(uneven, stream_field="camera") == "bad_stream: --stream-field has 3 values for 2 frames"


@pytest.mark.parametrize(
    ("name", "expected"),
    [("a\ud800", r"a\ud800"), ("\0\0\x07\x1b[2J", r"\x00\x00\x07\x1b[2J"), ("ü" * 5000, "ü" * 201)],
    ids=["surrogate", "controls", "long"],
)
def test_an_odd_name_is_legible_and_small_wherever_it_comes_from(name, expected):
    raw, event = name.encode(errors="backslashreplace"), {"ce_type": "org.kubeflow.serving.inference.request"}
    messages = [
        replace(V1.message(), headers={"x-stream": raw}),
        replace(V1.message(), key=raw),
        V1.message(stream=name),
        V1.with_headers(event | {"ce_metadata": json.dumps({"X-Stream": [name]})}).message(),
        as_json({"camera": name, "image": b64(PNG)}).message(),
        clients.v2_protobuf({"image": strings([PNG]), "camera": strings([raw])}).message(),
    ]
    assert {decoder(stream_field="camera").decode(one).frames[0].stream for one in messages} == {expected}


def test_a_header_that_never_comes_is_logged_once(caplog):
    one = decoder(stream_header="x-camera-id")
    for sent in (V1.with_headers({"X-Camera-Id": "a"}), V1, V1):
        one.decode(sent.message())
    assert caplog.messages == [
        "A request has no 'x-camera-id', and goes to the stream 'default'; see --stream-header."
    ]


def test_only_a_redelivery_has_the_same_identity():
    def identity(sent):
        return decode(sent).identity

    assert identity(kserve(V1)) == identity(kserve(V1, topic="logs", structured=True)) is not None
    retried = Sent(PNG, {"x-request-id": "1"})
    assert identity(retried) == identity(retried) is not None
    others = [retried, retried.with_headers({"x-stream": "b"}), replace(retried, value=PNG + b"!")]
    others += [kserve(V1), kserve(V1, "other"), kserve(V1, source="elsewhere"), kserve(V1, "long" * 999)]
    assert len(set(map(identity, others))) == len(others)
    # A caller's own Ce-Id goes on each of its events, and a frozen camera repeats its picture too.
    fixed = [kserve(V1, time=1), kserve(V1, time=1.001), kserve(clients.v1_images([PNG + b"!"]), time=1)]
    assert len(set(map(identity, fixed))) == len(fixed)
    assert max(len(identity(sent)) for sent in others) <= 200
    assert {identity(sent) for sent in (Sent(PNG), retried.on("frames"), seldon(PROTOBUF), mlserver(V2))} == {
        None
    }


def test_responses_are_known_from_the_outside(reference):
    protobuf = clients.v2_protobuf_response(LOGITS, "r1")
    misdescribed = seldon(protobuf, side="outputs").with_headers(
        {"seldon-infer-type": "proto/InferModelRequest"}
    )
    for message in (
        misdescribed.message(),
        kserve(PREDICTIONS, kind="response").message(),
        clients.mlserver_response(LOGITS).message(),
        protobuf.on("answers").message(is_response=True),
    ):
        assert (decoder().is_response(message), decoder().stream_of(message)) == (True, None)
        assert isinstance(decoder().decode(message), Response)
        assert decoder(Reference.load(reference)).decode(message) is None
    assert not decoder().is_response(seldon(PROTOBUF).message())


def test_records_from_kafka_python():
    broker, sent = EmbeddedBroker(), [FORMATS[name]([PNG]) for name in clients.IMAGE_FORMATS]
    sent += [Sent(PNG, key="cam-07"), kserve(V1, topic="logs", copied={"X-Stream": "cam-08"})]
    producer = KafkaProducer(bootstrap_servers=broker.address, api_version=(2, 3), compression_type="gzip")
    for one in sent:
        producer.send("frames", one.value, one.key and one.key.encode(), one.record_headers(), partition=0)
    producer.send("frames", None, b"retired", partition=0)
    producer.close(10)
    with Consumer({"bootstrap.servers": broker.address, "group.id": "test"}) as consumer:
        consumer.assign([TopicPartition("frames", 0, 0)])
        *requests, tombstone = (
            decoder().decode(from_record(one)) for one in consumer.consume(len(sent) + 1, 20)
        )
    assert tombstone is None
    assert [request.frames[0].content for request in requests] == [PNG] * len(sent)
    assert [request.frames[0].stream for request in requests[-3:]] == ["default", "cam-07", "cam-08"]
