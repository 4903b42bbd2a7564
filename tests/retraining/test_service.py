"""Real processes, with Alertmanager's own notification."""

import json
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from tests.retraining.support import NOTIFICATION, post, tinted, vectors
from tests.support import npy_bytes

TOKEN = "0123456789abcdef"
AUTHORISED = {"Authorization": f"Bearer {TOKEN}"}


def notify(service, body=NOTIFICATION, headers=None):
    status, answer = post(f"{service.url}/v1/alerts", body, headers)
    return answer["outcome"] if status == 200 else (status, answer["detail"])


def test_with_no_target_the_route_says_so(serve):
    status, detail = notify(serve())
    assert (status, "No retraining target is set" in detail) == (409, True)


def test_the_route_takes_only_its_own_alert_within_limits(serve, tmp_path):
    (tmp_path / "token").write_text(TOKEN)
    service = serve("--retrain-dry-run", "--token-file", tmp_path / "token")
    for content in tinted(5):
        post(f"{service.url}/v1/frames", content, AUTHORISED)

    def hear(body):
        return notify(service, body, AUTHORISED)

    assert notify(service)[0] == 401
    for ours, other in [(b"firing", b"resolved"), (b"gate", b"door"), (b"RetrainingAdvised", b"CameraFault")]:
        assert hear(NOTIFICATION.replace(ours, other)) == "ignored"
    for bad in (b"", b"\xff", b"[]", b'{"alerts": [7]}', NOTIFICATION[:-9], b'{"alerts":' + b"[" * 10**5):
        assert hear(bad)[0] == 400
    assert hear(iter([bytes(4 * 2**20), b" "]))[0] == 413
    assert notify(service, b"", AUTHORISED | {"Content-Length": str(2**30)})[0] == 413

    [alert] = json.loads(NOTIFICATION)["alerts"]
    fleet = [alert | {"labels": alert["labels"] | {"model": f"other-{n}"}} for n in range(5000)]
    assert [hear(json.dumps({"alerts": [*fleet, alert]}).encode()) for _ in range(2)] == [
        "dry_run",
        "cooldown",
    ]
    [logged] = service.events("retraining request made")
    assert (logged["dry_run"], logged["request"]["streams"][0]["stream"]) == (True, "default")
    assert service.metrics()["driftsight_retraining_notifications_total", "ignored"] == 3


def test_a_backlog_gives_no_request_and_live_records_give_one_that_leads_back_to_them(
    serve, topics, receiver, embedding_reference
):
    rows = np.random.default_rng(0).normal(size=(300, 4, 16)) + 2
    batches = [json.dumps({"instances": batch.tolist()}).encode() for batch in rows]
    topics.send(batches[:35], "a")
    flags = [*topics.flags, "--model", "gate", "--retrain-webhook", receiver.url]
    service = serve(*flags, reference=embedding_reference)
    service.wait_for(lambda: topics.committed() == 35)
    assert (service.total("drift_alarm"), service.total("retraining_advised")) == (1, 0)
    assert notify(service) == "not_advised"

    live = iter(batches[35:])
    while notify(service) != "requested":
        topics.send([next(live)], "a", timestamp=1000)  # Its clock says 1970.
        time.sleep(0.1)
    [request] = service.wait_for(lambda: receiver.bodies)
    records = {(one.topic(), one.partition(), one.offset()): one.value() for one in topics.records("frames")}
    assert len({frame["place"] for frame in request["frames"]}) > 1
    for frame in request["frames"]:
        record = records[frame["topic"], frame["partition"], frame["offset"]]
        found = npy_bytes(np.array(json.loads(record)["instances"][frame["place"]]))
        score = post(f"{service.url}/v1/frames?stream=probe", found)[1]["score"]
        assert abs(score - frame["score"]) < 1e-3


def test_two_replicas_and_a_kill_give_one_job_with_copies(
    serve, topics, receiver, embedding_reference, tmp_path
):
    flags = [*topics.connection, *topics.flags_for("features"), "--frame-store", tmp_path / "frames"]
    flags += ["--model", "gate", "--retrain-webhook", receiver.url, "--retrain-timeout", "3s"]
    replicas = [serve(*flags, reference=embedding_reference) for _ in range(2)]
    sent = {f"id-{number}": content for number, content in enumerate(vectors(5, 2))}
    for number, (name, content) in enumerate(sent.items()):
        post(f"{replicas[number % 2].url}/v1/frames?stream=a", content, {"x-request-id": name})
    replicas[0].wait_for(lambda: sum(replica.total("retraining_advised") for replica in replicas))
    owner, other = sorted(replicas, key=lambda replica: -replica.total("retraining_advised"))

    killed = threading.Event()
    receiver.answer = lambda post: (200 if len(receiver.posts) == 3 else killed.wait(30) and 500,)
    other.wait_for(lambda: notify(other) == "requested")
    other.wait_for(lambda: receiver.posts)
    other.process.kill()
    killed.set()
    with ThreadPoolExecutor(3) as alertmanagers:
        assert set(alertmanagers.map(notify, [owner] * 3)) <= {"pending", "cooldown"}
    owner.wait_for(lambda: notify(owner) == "cooldown")

    assert receiver.bodies == [receiver.bodies[0]] * 3
    assert owner.total("retraining_requests_total") == 1
    assert owner.total("retraining_failures_total") >= 1
    assert owner.events("retraining request failed")[-1]["error"] == "the webhook answered 500"
    frames = receiver.bodies[0]["frames"]
    assert {int(frame["id"][3:]) % 2 for frame in frames} == {0, 1}
    assert all(Path(frame["copy"]).read_bytes() == sent[frame["id"]] for frame in frames)
    assert {frame["topic"] for frame in frames} == {None}
