import shutil
import time

import pytest

from driftsight import Monitor, fit
from tests.service.test_http import post
from tests.support import WINDOW, pictures


@pytest.fixture(scope="module")
def other(model, tmp_path_factory):
    path = tmp_path_factory.mktemp("other") / "other.ref"
    fit(pictures(200, start=0, blurred=True), encoder=model, window=WINDOW, precision="float32").save(path)
    return path


def test_a_good_reference_is_swapped_in_and_a_bad_one_refused(
    serve, topics, reference, other, embedding_reference, tmp_path
):
    live, contents = shutil.copy(reference, tmp_path / "live.ref"), pictures(40)
    service = serve(*topics.flags, reference=live)
    topics.send(contents[:30], "a")
    service.wait_for(lambda: topics.committed() == 30)

    for count, bad in enumerate([reference.read_bytes()[:-100], embedding_reference.read_bytes()], 1):
        live.write_bytes(bad)
        service.wait_for(lambda count=count: len(service.events("reference refused")) == count)
    assert "embeddings of 16 numbers" in service.events("reference refused")[1]["error"]
    service.wait_for(lambda: service.total("reference_refused"))
    assert post(service, contents[0], "b")[1]["score"] == Monitor(reference).observe(contents[0]).score

    shutil.copy(other, live)
    service.wait_for(lambda: service.events("reference swapped in"))
    assert service.total("reference_refused") == 0
    assert post(service, contents[0], "b")[1]["score"] == Monitor(other).observe(contents[0]).score
    topics.send(contents[:25], "a")
    service.wait_for(lambda: topics.committed() == 55)

    # The first reference's open window has been kept for it.
    shutil.copy(reference, live)
    service.wait_for(lambda: len(service.events("reference swapped in")) == 2)
    topics.send(contents[30:], "a")
    service.wait_for(lambda: topics.committed() == 65)
    (first, second), (between, _) = Monitor(reference).scan(contents), Monitor(other).scan(contents)
    assert [(w["reference_id"], w["window"], w["hellinger"]) for w in topics.results()] == [
        (w.reference_id, w.window, w.hellinger) for w in (first, between, second)
    ]


def test_features_of_another_reference_never_reach_a_window(serve, topics, other):
    flags = [*topics.connection, *topics.flags_for("features")]
    with serve(*flags, "--checkpoint-seconds", 100, reference=other) as service:
        assert {post(service, content)[1]["status"] for content in pictures(5)} == {"queued"}
        service.process.kill()
    service = serve(*flags)
    post(service, pictures(1)[0])
    service.wait_for(lambda: service.total("frames_total"))
    assert service.total("frames_total") == 1
    assert service.metrics()["driftsight_rejected_messages_total", "other_reference"] == 5


def test_a_replica_takes_in_its_own_features_before_it_swaps(serve, topics, reference, other, tmp_path):
    live, sent = shutil.copy(reference, tmp_path / "live.ref"), 0
    service = serve(*topics.flags, *topics.flags_for("features", "scores"), reference=live)
    service.wait_for(lambda: service.events("partitions assigned"))
    shutil.copy(other, live)
    while not service.events("reference swapped in"):
        topics.send(pictures(3), "a")
        sent += 3
        time.sleep(0.01)
    service.wait_for(lambda: len(topics.results("scores")) + service.total("rejected_messages_total") == sent)
    assert service.total("rejected_messages_total") == 0
