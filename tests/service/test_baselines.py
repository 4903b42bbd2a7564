"""An operator's commands against a real service, and what it shows of faults and silence."""

import json

from driftsight import fit
from tests.service.test_http import post
from tests.support import WINDOW, pictures, run

STREAM = "gate/1 ü"


def test_a_baseline_is_relearned_across_restarts_and_rolled_back(serve):
    def baseline(*arguments):
        return run("baseline", *arguments, "--url", service.url)

    def send(start, count):
        return [post(service, content, STREAM)[1]["window"] for content in pictures(count, start, True)][-1]

    service = serve("--learn-for", 100)
    assert send(1000, 60)["alarm"]
    assert service.metrics()["driftsight_camera_fault", STREAM] == 1
    assert "learning, 0% done" in baseline("relearn", STREAM).stdout
    service.process.kill()  # The answer promised that the change was saved.

    service = serve("--learn-for", 100)
    metrics = service.metrics()
    assert [metrics[f"driftsight_{name}", STREAM] for name in ("drift_alarm", "baseline_learning")] == [0, 1]
    send(2000, 60)
    service.stop()
    service = serve("--learn-for", 100)
    assert send(2060, 60)["baseline"] == "learned 1"
    assert service.events("baseline learned")[0]["replaced_distance"] > 0.2
    service.stop()

    service = serve()
    assert not send(3000, 60)["alarm"]
    assert json.loads(baseline("show", "--json").stdout)["frames"] == 100
    assert "Learned 1" in baseline("show", STREAM).stdout
    assert "learned 1" in baseline("show").stdout
    assert "pooled" in baseline("rollback", STREAM).stdout
    assert send(4000, 60)["alarm"]
    assert "nothing to roll back" in baseline("rollback", STREAM).stderr
    assert "does not have the stream 'other'" in baseline("relearn", "other").stderr
    service.stop()
    assert "No driftsight service answers" in baseline("show").stderr


def test_fast_slow_and_stopped_streams(topics, serve, model, tmp_path):
    reference, start = tmp_path / "paced.ref", 1_772_352_000_000
    fit(pictures(200, start=0), encoder=model, window="10s", max_fps=2).save(reference)
    contents = pictures(30)
    for n in range(30 * 21):
        topics.send([contents[n // 15 % 30]], "fast", timestamp=start + n * 1000 // 30)
    for n in range(6):
        topics.send([contents[n]], "slow", timestamp=start + n * 60_000)
    service = serve(*topics.flags, "--silent-after", "3s", reference=reference)
    service.wait_for(lambda: topics.committed() == 636)
    windows = sorted((w["stream"], w["count"], w["drift"] is None) for w in topics.results())
    assert windows == [("fast", WINDOW, False), ("fast", WINDOW, False), ("slow", 5, False)]
    metrics = service.metrics()
    assert [metrics[f"driftsight_{name}_total", "fast"] for name in ("frames", "skipped_frames")] == [42, 588]

    service.wait_for(lambda: service.metrics()["driftsight_stream_silent", "fast"] == 1)
    topics.send(contents[:1], "slow", timestamp=start + 360_000)
    service.wait_for(lambda: service.metrics()["driftsight_stream_silent", "slow"] == 0)
