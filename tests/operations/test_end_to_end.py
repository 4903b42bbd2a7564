"""The real service, Prometheus and Alertmanager, under the shipped rules with minutes turned into seconds."""

import re
import time
from contextlib import ExitStack
from itertools import count

import pytest
import yaml
from PIL import Image

from driftsight import Frame, fit
from driftsight.synthetic.patterns import pattern
from driftsight.synthetic.perturbations import noise, tint, to_jpeg
from tests.operations.boards import BOARDS, TARGETS, filled_in
from tests.operations.servers import alertmanager, json_server, prometheus
from tests.operations.timelines import RULES
from tests.support import WINDOW, logits, picture
from tests.wire import clients

TOKEN = "a-token-for-this-test"
# If the first were taken for a pattern, it would match the second, and not itself.
ODD, PLAIN, DARK, UNPLUGGED = "Tür \"1\" 'a'\\\n/{x}$model`|north", "north", "cellar", "unplugged"


def tinted(seed):
    return to_jpeg(tint(pattern(seed, (64, 48)), (1.0, 0.8, 0.4)))


def black(seed):
    return to_jpeg(noise(Image.new("RGB", (64, 48), (4 + seed % 5,) * 3), 2))


class Site:
    """Cameras whose frames and answers go to Kafka, and all that watches them."""

    def __init__(self, stack, serve, topics, reference, folder):
        self.topics, self._seeds, self.requests, self.notices = topics, count(1000), [], []
        (folder / "token").write_text(TOKEN)
        job, pager = (
            stack.enter_context(json_server(self._keeper(kept))) for kept in (self.requests, self.notices)
        )
        flags = ["--token-file", folder / "token", "--retrain-webhook", job, "--silent-after", "10m"]
        brief = ["--retrain-cooldown", "1s", "--retrain-episode-span", "1s"]
        self.service = serve(*topics.flags, *flags, *brief, reference=reference)
        with_token = {"authorization": {"credentials_file": str(folder / "token")}}
        webhooks = [{"url": f"{self.service.url}/v1/alerts", "http_config": with_token}, {"url": pager}]
        manager = stack.enter_context(alertmanager(folder, webhooks))
        self.prometheus = stack.enter_context(
            prometheus(folder, self.service.url.removeprefix("http://"), manager)
        )
        self.wait_for = self.service.wait_for

    @staticmethod
    def _keeper(kept):
        return lambda _, body: (200, kept.append(body))

    def send(self, stream, draw, windows):
        for seed in (next(self._seeds) for _ in range(windows * WINDOW)):
            asked = clients.v1_images([draw(seed)]), "request"
            for sent, kind in (asked, (clients.v1_predictions([logits(seed)]), "response")):
                event = clients.kserve(
                    sent, f"e{seed}", kind, "frames", time=time.time(), copied={"X-Stream": stream}
                )
                self.topics.send([event.value], stream, headers=event.record_headers())

    def query(self, query, path="query", **parameters):
        answer = self.prometheus.get(f"/api/v1/{path}", query=query, **parameters)
        return answer and answer["data"]["result"]

    def told(self):
        """What the pager has heard of each alert: its changes of status, and its last text."""
        statuses, texts = {}, {}
        for alert in (alert for notice in self.notices.copy() for alert in notice["alerts"]):
            # Prometheus finds its targets five seconds after it starts, which here counts as five minutes.
            if alert["labels"].get("reason") == "no_target":
                continue
            key = alert["labels"]["alertname"].removeprefix("Driftsight"), alert["labels"].get("stream")
            texts[key] = alert["annotations"]
            if statuses.setdefault(key, [])[-1:] != [alert["status"]]:
                statuses[key].append(alert["status"])
        return statuses, texts

    def heard(self, outcome):
        return self.service.metrics()["driftsight_retraining_notifications_total", outcome]


@pytest.fixture
def site(serve, topics, model, tmp_path):
    names = [ODD, PLAIN, DARK, UNPLUGGED]
    frames = [Frame(seed, picture(seed), names[seed % 4], output=logits(seed)) for seed in range(800)]
    labelled = [
        Frame(seed, draw(seed), quality=quality, condition=draw.__name__)
        for draw, quality in ((picture, 0.9), (tinted, 0.5))
        for seed in range(800, 900)
    ]
    fit(frames, quality=labelled, encoder=model, window=WINDOW, precision="float32").save(
        tmp_path / "gate.ref"
    )
    with ExitStack() as stack:
        yield Site(stack, serve, topics, tmp_path / "gate.ref", tmp_path)


def test_from_drift_to_one_retraining_request_and_back(site):
    fault, advice = ("CameraFault", DARK), ("RetrainingAdvised", None)
    drifts = [("SustainedDrift", stream) for stream in (ODD, PLAIN)]
    for stream in (ODD, PLAIN, DARK):
        site.send(stream, picture, windows=2)
    site.wait_for(lambda: site.query("count(driftsight_hellinger_distance) == 3"))

    pause = "driftsight_silent_at_timestamp_seconds - driftsight_last_frame_timestamp_seconds"
    assert site.query(f"count(round({pause}) == 600) == 3")

    site.send(DARK, black, windows=6)
    site.wait_for(lambda: site.told()[0] and site.heard("ignored"))
    assert site.told()[0] == {fault: ["firing"]}
    assert site.told()[1][fault]["summary"] == "The camera cellar is black."
    assert site.query('last_over_time(ALERTS{alertname="DriftsightRetrainingAdvised"}[1h])') == []
    assert site.requests == []

    for stream in (ODD, PLAIN):
        site.send(stream, tinted, windows=6)
    site.topics.send([b"junk"], PLAIN)
    # Alertmanager goes on telling the service, also after the cooldown.
    site.wait_for(lambda: site.heard("same_episode") >= 2)
    assert site.told()[0] == {key: ["firing"] for key in (fault, advice, *drifts)}
    assert "Its colour warmth is up." in site.told()[1][drifts[0]]["description"]
    check_dashboards(site)
    check_metric_names(site)

    for stream in (ODD, PLAIN, DARK):
        site.send(stream, picture, windows=4)
    site.wait_for(lambda: all(statuses[-1] == "resolved" for statuses in site.told()[0].values()))
    assert site.told()[0] == {key: ["firing", "resolved"] for key in (fault, advice, *drifts)}
    assert site.query('{__name__=~"driftsight_(drift_cause_info|property_.*)"}') == []
    [request] = site.requests
    assert (request["model"], request["cause"]) == ("gate", "drift")
    assert {one["stream"] for one in request["streams"]} == {ODD, PLAIN}
    assert {one["harm"] for one in request["streams"]} == {"harmful"}
    assert {frame["stream"] for frame in request["frames"]} == {ODD, PLAIN}


def check_dashboards(site):
    offered = {}
    variables = (one for board in BOARDS for one in board["templating"]["list"] if one["type"] == "query")
    for variable in variables:
        among, label = re.fullmatch(r"label_values\((.+), (\w+)\)", variable["query"]).groups()
        match = {"match[]": filled_in(among, model="gate", stream=ODD)}
        offered[variable["name"]] = set(site.prometheus.get(f"/api/v1/label/{label}/values", **match)["data"])
    [escaped] = offered.pop("in_query")
    assert offered == {"model": {"gate"}, "stream": {ODD, PLAIN, DARK}}

    for panel, target in TARGETS:
        query, now = filled_in(target["expr"], model="gate", in_query=escaped), time.time()
        over_time = {"path": "query_range", "start": now - 60, "end": now, "step": 5}
        found = site.query(query, **over_time if target["range"] else {})
        values = {value for series in found for _, value in series.get("values") or [series["value"]]}
        assert values - {"NaN"}, (panel["title"], query)
        if "${in_query" in target["expr"]:
            assert {series["metric"].get("stream", ODD) for series in found} == {ODD}

    [states] = (
        target
        for _, target in TARGETS
        if (target["legendFormat"], "${in_query" in target["expr"]) == ("State", False)
    )
    found = site.query(filled_in(states["expr"], model="gate"))
    assert {one["metric"]["stream"]: one["value"][1] for one in found} == {ODD: "8", PLAIN: "8", DARK: "6"}


def check_metric_names(site):
    """A query returns data even if a name after its `or` or `unless` is misspelt."""
    rules = yaml.safe_load(RULES.read_text())["groups"][0]["rules"]
    used = str(rules) + str([target["expr"] for _, target in TARGETS])
    exported = set(re.findall(r"^\w+", site.service.scrape(), re.MULTILINE))
    recorded = {rule["record"] for rule in rules if "record" in rule}
    assert set(re.findall(r"[\w:]*(?:driftsight|process)_[\w:]+", used)) - exported == recorded
    [group] = site.prometheus.get("/api/v1/rules")["data"]["groups"]
    assert {rule["health"] for rule in group["rules"]} == {"ok"}
