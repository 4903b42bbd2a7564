"""Real service processes behind a real broker."""

import signal
import time
from dataclasses import asdict

import numpy as np
import pytest
from confluent_kafka import KafkaError
from kafka import KafkaProducer

from driftsight import Frame, Monitor, fit
from tests.service.test_http import post, request
from tests.support import WINDOW, npy_bytes, pictures

TRAFFIC = pictures(50) + pictures(70, blurred=True)
# The budget is shared out by time, so the evidence depends on it too.
BY_TIME = ("start", "end", "onset", "evidence", "slow_hellinger")


def by_identity(windows):
    """Times aside; a window that was published again must be the same one."""
    found = {}
    for window in windows:
        content = {key: value for key, value in window.items() if key not in BY_TIME}
        content["why"] = window["why"] and window["why"]["cause"]
        assert found.setdefault((window["stream"], window["window"]), content) == content
    return found


def scanned(monitor, streams, contents=TRAFFIC):
    frames = [Frame(0, content, stream) for stream in streams for content in contents]
    return by_identity(map(asdict, monitor.scan(frames)))


def test_records_from_kafka_python_give_scans_windows(topics, serve, monitor):
    producer = KafkaProducer(bootstrap_servers=topics.address, api_version=(2, 3), max_request_size=4 * 2**20)
    for index, content in enumerate(TRAFFIC):
        producer.send(topics.frames, content, b"keyed", timestamp_ms=1_772_352_000_000 + index)
        producer.send(topics.frames, content, b"ignored", headers=[("X-Stream", "Tür/../1".encode())])
        if index == 30:
            for bad in (b"junk" * 700_000, b"", None):
                producer.send(topics.frames, bad, b"keyed")
            producer.send(topics.frames, content, b"k" * 201)
    producer.close()
    service = serve(*topics.flags, "--lateness", "1s")
    service.wait_for(lambda: topics.committed() == 244 and len(topics.results()) == 12)

    assert by_identity(topics.results()) == scanned(monitor, ["keyed", "Tür/../1"])
    first = next(window for window in topics.results() if window["stream"] == "keyed")
    assert (first["start"], first["end"]) == ("2026-03-01T08:00:00.000Z", "2026-03-01T08:00:00.019Z")
    metrics = service.metrics()
    assert [metrics["driftsight_rejected_messages_total", r] for r in ("corrupt", "bad_stream")] == [1, 1]
    assert service.total("ignored_messages_total") == 2
    assert metrics["driftsight_drift_alarm", "keyed"] == 1
    assert service.stop() == 0


def test_one_stream_over_all_partitions_has_one_run_of_windows(topics, serve):
    for partition in range(4):
        topics.send(pictures(15), partition=partition)
    service = serve(*topics.flags, "--lateness", "1s")
    service.wait_for(lambda: len(topics.results()) == 3)
    assert [(w["stream"], w["window"], w["count"]) for w in topics.results()] == [
        ("default", n, WINDOW) for n in range(3)
    ]


def test_kill_9_loses_nothing_and_counts_nothing_twice(topics, serve, monitor):
    topics.send(TRAFFIC[:27], "a")
    service = serve(*topics.flags)
    service.wait_for(lambda: topics.committed() == 27)
    assert service.stop() == 0

    # Killed with frames applied, but neither saved nor committed.
    topics.send(TRAFFIC[27:73], "a")
    service = serve(*topics.flags, "--checkpoint-seconds", 100)
    service.wait_for(lambda: service.total("frames_total") == 46)
    service.process.kill()
    assert topics.committed() == 27

    topics.send(TRAFFIC[73:], "a")
    service = serve(*topics.flags)
    service.wait_for(lambda: topics.committed() == 120)
    assert service.total("frames_total") == 93
    assert by_identity(topics.results()) == scanned(monitor, "a")


def test_streams_move_with_their_partitions(topics, serve, monitor):
    def send(contents):
        for partition, stream in enumerate("abcd"):
            topics.send(contents, stream, partition=partition)

    def shown(service):
        return {stream for metric, stream in service.metrics() if metric == "driftsight_hellinger_distance"}

    send(TRAFFIC[:33])
    first = serve(*topics.flags)
    first.wait_for(lambda: shown(first) == set("abcd"))
    second = serve(*topics.flags)
    second.wait_for(lambda: len(shown(second)) == 2 and shown(first) | shown(second) == set("abcd"))
    assert not shown(first) & shown(second)

    # The first stalls until the group gives up on it, and then comes back with state that is out of date.
    send(TRAFFIC[33:55])
    first.process.send_signal(signal.SIGSTOP)
    try:
        send(TRAFFIC[55:90])
        second.wait_for(lambda: topics.committed() == 4 * 90)
    finally:
        first.process.send_signal(signal.SIGCONT)
    send(TRAFFIC[90:])
    second.wait_for(lambda: topics.committed() == 4 * 120)
    assert by_identity(topics.results()) == scanned(monitor, "abcd")


def test_nothing_is_committed_while_state_cannot_be_saved(topics, serve, monitor, tmp_path):
    topics.send(TRAFFIC[:30], "a")
    service = serve(*topics.flags)
    service.wait_for(lambda: topics.committed() == 30)

    (tmp_path / "state").rename(tmp_path / "away")
    (tmp_path / "state").touch()
    topics.send(TRAFFIC[30:], "a")
    topics.send(TRAFFIC, "new")
    service.wait_for(lambda: len(service.events("cannot save; retrying")) > 1)
    assert topics.committed() == 30

    (tmp_path / "state").unlink()
    (tmp_path / "away").rename(tmp_path / "state")
    service.wait_for(lambda: topics.committed() == 240)
    assert service.total("frames_total") == 240
    assert by_identity(topics.results()) == scanned(monitor, ["a", "new"])


def test_time_windows_follow_the_records_timestamps_across_a_restart(topics, serve, model, tmp_path):
    reference = tmp_path / "timed.ref"
    fit(pictures(200, start=0), encoder=model, window="1m").save(reference)
    frames = [
        Frame(f"{topics.frames}/0/{n}", content, "a", 1_772_352_000 + 4 * n)
        for n, content in enumerate(TRAFFIC[:61])
    ]
    for sent in (frames[:22], frames[22:]):
        for frame in sent:
            topics.send([frame.content], "a", timestamp=frame.time * 1000, partition=0)
        with serve(*topics.flags, reference=reference) as service:
            service.wait_for(lambda sent=sent: topics.committed() == frames.index(sent[-1]) + 1)
    assert topics.results() == [asdict(window) for window in Monitor(reference).scan(frames)][:4]


def test_dead_letters_say_why_and_scores_are_those_of_score(topics, serve, monitor):
    headers = {"content-type": "image/jpeg", "authorization": "Bearer hush"}
    topics.send([TRAFFIC[0], b"junk", b"junk" * 500_000, TRAFFIC[1]], "a", partition=0, headers=headers)
    service = serve(*topics.flags, *topics.flags_for("scores", "dead-letter"))
    service.wait_for(lambda: topics.committed() == 4)

    small, large = topics.records("dead-letter")
    assert (small.key(), small.value(), large.value()) == (b"a", b"junk", None)
    assert dict(small.headers()).keys() == {"content-type", *dict(large.headers())}
    assert dict(large.headers())["driftsight-id"] == f"{topics.frames}/0/2".encode()
    assert dict(large.headers())["driftsight-reason"] == b"corrupt"
    assert [(s["score"], s["ood"]) for s in topics.results("scores")] == [
        (s.score, s.ood) for s in monitor.score(TRAFFIC[:2])
    ]


def test_http_frames_at_any_replica_reach_one_window(topics, serve, monitor):
    replicas = [serve(*topics.connection, *topics.flags_for("features", "results")) for _ in range(2)]
    for number, content in enumerate(TRAFFIC[:40]):  # The group rebalances meanwhile.
        assert post(replicas[number % 2], content)[1]["status"] == "queued"
    assert post(replicas[0], TRAFFIC[0], "x" * 300)[0] == 400
    replicas[0].wait_for(lambda: len(by_identity(topics.results())) == 2)
    assert by_identity(topics.results()) == scanned(monitor, "a", TRAFFIC[:40])


def test_replicas_without_a_features_topic_still_count_each_frame_once(topics, serve):
    replicas = [serve(*topics.flags, *topics.flags_for("scores"), "--lateness", "1s") for _ in range(2)]
    for replica in replicas:
        replica.wait_for(lambda r=replica: r.scrape().count("driftsight_kafka_lag_records{") == 2)
    for number, content in enumerate(TRAFFIC):
        topics.send([content], partition=number % 4)
        time.sleep(0.02)
    replicas[0].wait_for(lambda: len({window["window"] for window in topics.results()}) == 6)
    assert {(window["window"], window["count"]) for window in topics.results()} == {(n, 20) for n in range(6)}
    assert len({score["id"] for score in topics.results("scores")}) == 120


@pytest.mark.parametrize("relayed", [False, True])
def test_a_backlog_makes_no_frame_late(topics, serve, embedding_reference, relayed):
    for number, row in enumerate(np.random.default_rng(0).normal(size=(12_000, 16))):
        timestamp = 1_772_352_000_000 + 200 * number
        topics.producer.produce(topics.frames, npy_bytes(row), partition=number % 4, timestamp=timestamp)
    topics.send([b"junk"], "k" * 600_000, partition=0)
    flags = [*topics.flags, *topics.flags_for(*["features"] * relayed), "--lateness", "1s"]
    service = serve(*flags, reference=embedding_reference)
    service.wait_for(lambda: service.total("frames_total") == 12_000)
    assert service.total("late_frames_total") == 0
    assert service.metrics()["driftsight_rejected_messages_total", "bad_stream"] == 1


def test_a_topic_that_cannot_be_read_is_not_ready(topics, serve):
    topics.cluster.fail_topic(topics.frames, KafkaError.TOPIC_AUTHORIZATION_FAILED)
    service = serve(*topics.flags)
    assert service.wait_for(lambda: "authorization failed" in str(request(service.url, "/readyz")))
    topics.cluster.fail_topic(topics.frames, KafkaError.NO_ERROR)
    assert service.wait_for(lambda: request(service.url, "/readyz")[0] == 200)
