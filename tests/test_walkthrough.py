"""The walk-through's own commands, with a model too small for its verdicts on harm to be sure."""

import json

from benchmarks.walkthrough import TRAFFIC, walk
from tests.support import tool

TINY = {"size": "48x64", "pages": 40, "epochs": 5, "retraining_epochs": 2, "window": 10}
# So that no change can be known to be harmless, however little the model had to lose.
TINY["tolerated_loss"] = 1e-6


def test_from_drift_to_a_retrained_model(tmp_path, monkeypatch):
    tool("curl")
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    steps = walk(tmp_path, seconds=900, **TINY)
    healthy, harmless, harmful, renewed = (steps[title] for title in TRAFFIC)
    assert [step.gauges["drift_alarm"] for step in (healthy, harmful, renewed)] == [0, 1, 0]
    assert (healthy.outcomes, harmful.gauges["retraining_advised"]) == (["not_advised"], 1)
    assert harmless.outcomes == ["requested" if harmless.gauges["retraining_advised"] else "not_advised"]
    assert renewed.gauges["retraining_advised"] == 0

    [request] = map(json.loads, (tmp_path / "requests.jsonl").read_text().splitlines())
    [stream] = request["streams"]
    assert (stream["stream"], stream["quality"]["healthy"] > 0) == ("inbox", True)
    assert steps["Retrain"].ious[0] > harmful.ious[0]
