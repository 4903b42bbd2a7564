"""Who gets which route of a real service."""

import http.client
import json
import re
from contextlib import closing

import pytest

from driftsight.demo.process import ServiceProcess
from tests.access.support import BEARER, TOKEN, ask, basic

TRUSTED = "127.0.0.2"
OPEN = {("GET", "/healthz"), ("GET", "/readyz"), ("GET", "/metrics")}
INGEST = {("POST", "/"), ("POST", "/v1/frames")}
METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE", "OPTIONS")


@pytest.fixture(scope="module")
def local(tmp_path_factory, embedding_reference):
    folder = tmp_path_factory.mktemp("local")
    flags = ["--reference", embedding_reference, "--state", folder / "state", "--checkpoint-seconds", 0.1]
    with ServiceProcess(folder / "log", *flags) as service:
        yield service


@pytest.mark.parametrize(("source", "expected"), [("127.0.0.1", OPEN), (TRUSTED, OPEN | INGEST)])
def test_all_but_the_listed_routes_need_the_token(guarded, source, expected):
    described = json.loads(ask(guarded, "GET", "/openapi.json", BEARER).body)["paths"]
    assert "/v1/baselines" in described
    near_misses = ["/metrics/", "/healthz/../docs", "/v1/frames/../baselines", "/docs?/metrics", "/METRICS"]
    paths = {*described, *near_misses, "/", "/docs", "/openapi.json", "/a-route-yet-to-come"}
    let_in = {
        (method, path)
        for method in METHODS
        for path in paths
        if ask(guarded, method, path, source=source).status != 401
    }
    assert let_in == expected


def test_probes_and_prometheus_need_nothing(guarded):
    assert [ask(guarded, *route, {"Host": "pod:8000"}).status for route in OPEN] == [200] * 3


@pytest.mark.parametrize(
    "headers", [BEARER, {"Authorization": f"bearer  {TOKEN}"}, basic("", TOKEN), basic("ada", TOKEN)]
)
def test_the_token_opens_every_route(guarded, frame, headers):
    assert ask(guarded, "POST", "/v1/frames", headers, frame).status == 200
    for path in ("/v1/baselines", "/docs", "/openapi.json"):
        assert ask(guarded, "GET", path, headers).status == 200


@pytest.mark.parametrize(
    "offer",
    ["", "Bearer", TOKEN, f"Bearer {TOKEN[:-1]}", f"Bearer {TOKEN}0", f"Bearer {TOKEN.upper()}", "Bearer é",
     f"Basic {TOKEN}", "Basic a", "Basic é", basic(TOKEN, "")["Authorization"]],
)  # fmt: skip
def test_a_wrong_token_is_asked_for_again_and_not_logged(guarded, offer):
    reply = ask(guarded, "GET", f"/v1/baselines?token={TOKEN}", {"Authorization": offer})
    assert (reply.status, reply.headers["WWW-Authenticate"]) == (401, 'Basic realm="driftsight"')
    assert TOKEN[:-1] not in (reply.body.decode() + (guarded.folder / "log").read_text()).lower()


@pytest.mark.parametrize("path", ["/", "/v1/frames"])
def test_only_frames_from_the_open_network_are_scored(guarded, frame, path):
    forwarded = {"X-Forwarded-For": TRUSTED, "Forwarded": f"for={TRUSTED}"}
    for last, status in {1: 401, 2: 200, 3: 200, 4: 401}.items():
        reply = ask(guarded, "POST", f"{path}?stream=from{last}", forwarded, frame, f"127.0.0.{last}")
        assert reply.status == status
    assert set(re.findall(r'stream="(from\d)"', guarded.scrape())) == {"from2", "from3"}


def test_a_refused_sender_is_logged_once(guarded, frame):
    replies = [ask(guarded, "POST", "/", body=frame, source="127.0.0.9") for _ in range(20)]
    assert b"--open-ingest" in replies[0].body
    # The minute may have turned once.
    assert 1 <= [event["peer"] for event in guarded.events("request refused")].count("127.0.0.9") <= 2


def test_a_refusal_does_not_wait_for_the_body(guarded):
    with closing(http.client.HTTPConnection(guarded.url.removeprefix("http://"), timeout=10)) as connection:
        connection.request("POST", "/v1/frames", headers={"Content-Length": str(10**9)})
        assert connection.getresponse().status == 401


@pytest.mark.parametrize(
    ("browser", "status"),
    [
        ({"Origin": "http://other.example"}, 403),
        ({"Origin": "null"}, 403),
        ({"Origin": "http://monitor:8000", "Sec-Fetch-Site": "same-site"}, 403),
        ({"Origin": "http://monitor:8000"}, 200),
        ({"Origin": "https://proxy.example", "Sec-Fetch-Site": "same-origin"}, 200),
    ],
)
def test_a_remembered_password_serves_our_own_pages_only(guarded, frame, browser, status):
    headers = browser | {"Host": "monitor:8000"}
    assert ask(guarded, "POST", "/v1/frames", headers | basic("", TOKEN), frame).status == status
    assert ask(guarded, "POST", "/v1/frames", headers, frame, TRUSTED).status in (401, 403)


@pytest.mark.parametrize(
    ("host", "status"),
    [("localhost:8000", 200), ("127.0.0.1", 200), ("[::1]:80", 200), ("localhost.example", 403)],
)
def test_with_no_token_only_loopback_names_are_served(local, frame, host, status):
    for path in ("/v1/baselines", "/docs", "/metrics"):
        assert ask(local, "GET", path, {"Host": host}).status == status
    page = {"Host": host, "Origin": f"http://{host}"}
    assert ask(local, "POST", "/v1/frames", page, frame).status == status
    # A logger behind a sidecar, and a probe, use the service's name.
    assert ask(local, "POST", "/v1/frames", {"Host": host}, frame).status == 200
    assert ask(local, "GET", "/healthz", {"Host": host}).status == 200
