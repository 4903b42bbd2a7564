"""Responses are joined to their requests."""

import random
from dataclasses import asdict

import pytest

from driftsight import Frame, Monitor
from driftsight.service.storage import open_storage
from driftsight.service.streams import lanes
from tests.service.bench import Bench, Record
from tests.service.test_http import request
from tests.support import logits, pictures
from tests.wire import clients

START = 1_772_352_000


def pair(number, topic="frames", stream="a"):
    """As KServe logs them."""
    event = {"event_id": f"e{number}", "topic": topic, "time": START + number, "copied": {"X-Stream": stream}}
    asked = clients.kserve(clients.v1_images(pictures(1, 1000 + number)), **event)
    return asked, clients.kserve(clients.v1_predictions([logits(1000 + number)]), kind="response", **event)


def records(messages, time=START):
    return [
        Record(sent.value, offset, time, headers=sent.message().headers)
        for offset, sent in enumerate(messages)
    ]


def scanned(monitor, count, unanswered=()):
    frames = [
        Frame(n, content, "a", START + n, output=None if n in unanswered else logits(1000 + n))
        for n, content in enumerate(pictures(count))
    ]
    return [asdict(window) for window in monitor.scan(frames)]


@pytest.fixture(scope="module")
def monitor(answered_reference):
    return Monitor(answered_reference)


@pytest.fixture
def bench(monitor, tmp_path):
    return Bench(monitor, open_storage(str(tmp_path)))


def test_responses_that_come_first_twice_or_never(bench, monitor):
    messages = []
    for number in range(40):
        asked, answered = pair(number)
        ways = [
            [asked, answered],
            [answered, asked],
            [asked, answered, answered],
            [asked],
            [asked, asked, answered],
        ]
        messages += ways[number % 5]
    bench.read(records(messages))
    bench.reach(START + 10)
    assert bench.windows == scanned(monitor, 40, unanswered=range(3, 40, 5))
    assert [bench.total(f"{name}_total") for name in ("frames", "unanswered_frames", "repeated_frames")] == [
        40,
        8,
        8,
    ]
    assert bench.windows[0]["predictions"]["count"] == 16


@pytest.mark.parametrize("answers_first", [False, True])
def test_cameras_that_share_one_fixed_id_get_their_own_responses(bench, answers_first):
    asked, answered = [], []
    for number, stream in enumerate("ab"):
        event = {"event_id": "fixed", "topic": "frames", "time": START, "copied": {"X-Stream": stream}}
        asked.append(clients.kserve(clients.v1_images(pictures(1)), **event))
        row = [9.0 * (place == number) for place in range(5)]
        answered.insert(0, clients.kserve(clients.v1_predictions([row]), kind="response", **event))
    bench.read(records(answered + asked if answers_first else asked + answered))
    bench.reach(START + 10)
    assert {score["stream"]: score["prediction"]["class_number"] for score in bench.scores} == {
        "a": 0,
        "b": 1,
    }


def test_a_waiting_frame_gets_its_response_from_the_next_owner(bench, monitor, tmp_path):
    requests, responses = zip(*map(pair, range(20)), strict=True)
    sent = records(requests + responses)
    bench.read(sent[:30])
    assert bench.checkpoint()
    successor = Bench(monitor, open_storage(str(tmp_path)))
    successor.replica.ledger.restore(lambda saved: True)
    successor.read(sent[30:])
    successor.reach(START + 10)
    assert successor.windows == scanned(monitor, 20)


def test_responses_without_requests_are_bounded_and_hold_the_commit_back(bench, monkeypatch):
    monkeypatch.setattr(lanes, "MOST_EARLY_ANSWERS", 5)
    bench.read(records([pair(number)[1] for number in range(12)]))
    assert bench.replica.ledger.lanes[0].early_offsets() == {"frames/0": 7}
    bench.reach(START + 10)
    assert bench.replica.ledger.lanes[0].early_offsets() == {}


def test_kserves_logger_posts_to_the_root(serve, monitor, answered_reference):
    service = serve(reference=answered_reference)
    for number in range(20):
        for sent in pair(number, topic="")[:: 1 if number % 2 else -1]:
            assert request(service.url, "/", sent.value, sent.headers)[0] == 200
    [window], [expected] = service.events("window closed"), scanned(monitor, 20)
    assert window.items() >= expected.items()
    assert service.metrics()["driftsight_prediction_distance", "a"] == expected["predictions"]["hellinger"]


def test_seldons_two_topics_with_request_ids_as_keys(serve, topics, monitor, answered_reference):
    chance = random.Random(0)
    for number, content in enumerate(pictures(20)):
        asked = clients.v2_protobuf({"image": clients.strings([content])})
        answered = clients.v2_protobuf_response({"logits": logits(1000 + number)[None]})
        where = {"partition": chance.randrange(4), "timestamp": (START + number) * 1000}
        for sent, purpose in ((answered, "responses"), (asked, "frames")):
            sent = clients.seldon(sent, f"r{number}").with_headers({"x-camera-id": "a"})
            topics.send([sent.value], sent.key, purpose, headers=sent.headers, **where)
    flags = [*topics.flags_for("responses"), "--stream-header", "x-camera-id", "--lateness", "1s"]
    service = serve(*topics.flags, *flags, reference=answered_reference)
    assert service.wait_for(topics.results) == scanned(monitor, 20)


def test_a_large_batch_that_is_delivered_again_counts_once(bench):
    sent = clients.kserve(clients.v1_images(pictures(100) * 3), topic="frames")
    bench.read(records([sent, sent]))
    assert (bench.total("waiting_frames"), bench.total("repeated_frames_total")) == (300, 300)


def test_sampling_spares_responses(bench):
    sent = clients.v2_response({"logits": logits(0)[None]}, "r1").on("frames", "a")
    [answer] = bench.replica.intake.open(sent.message(), keeps=lambda stream: False).items
    assert answer.prediction.class_number == logits(0).argmax()
