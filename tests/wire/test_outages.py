"""A store that is down is waited for, but not for ever, and one bad link is no outage."""

import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from driftsight.demo.process import ServiceProcess
from driftsight.service.wire.links import Link, Links, StoreOutageError
from driftsight.settings import FormatOptions
from tests.service.test_http import post
from tests.service.topics import Topics
from tests.support import picture

SECONDS = 0.4


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked += 1
        if self.server.fault == "silent":
            return time.sleep(3 * SECONDS)
        number = self.path.rpartition("/")[2]
        body = picture(int(number)) if number.isdigit() and not self.server.fault else b""
        self.send_response(200 if body else 403)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Last-Modified", self.date_time_string())
        self.send_header("ETag", number)
        self.end_headers()
        return self.wfile.write(body)

    def log_message(self, *_):
        pass


class Store(ThreadingHTTPServer):
    request_queue_size = 128
    fault, asked = None, 0


@pytest.fixture
def store(monkeypatch):
    with Store(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("AWS_ALLOW_HTTP", "true")
        for name in ("ACCESS_KEY_ID", "SECRET_ACCESS_KEY", "REGION"):
            monkeypatch.setenv(f"AWS_{name}", "test")
        yield server
        server.shutdown()


def fates(links, *keys):
    results = links.fetch([Link(f"s3://frames/{key}".encode()) for key in keys])
    return [
        "fetched" if isinstance(one, bytes) else "kept" if isinstance(one, StoreOutageError) else "refused"
        for one in results
    ]


def test_a_forbidden_object_is_refused_alone(store):
    links = Links(FormatOptions(link_prefixes="s3://frames"))
    assert fates(links, 1, "private", 2)[::2] == ["fetched"] * 2
    assert fates(links, "private") + fates(links, 3) == ["refused", "fetched"]


def test_a_store_that_stays_down_is_given_up_and_left_alone_until_it_answers(store):
    links = Links(FormatOptions(link_prefixes="s3://frames", link_seconds=SECONDS, link_outage_seconds=1))
    assert fates(links, 1) == ["fetched"]
    store.fault = "forbids"
    assert fates(links, 2) == ["kept"]
    store.fault = "silent"
    time.sleep(1)
    assert fates(links, 2) == ["refused"]
    asked = store.asked
    assert fates(links, *range(100)) == ["refused"] * 100
    assert store.asked == asked
    store.fault, deadline = None, time.monotonic() + 30
    while fates(links, 2) != ["fetched"]:
        assert time.monotonic() < deadline
        time.sleep(0.1)


def test_a_partition_of_links_outlasts_an_outage(store, reference, tmp_path):
    store.fault = "silent"
    flags = ["--reference", reference, "--state", tmp_path / "state", "--checkpoint-seconds", 0.2]
    flags += ["--link-prefixes", "s3://frames", "--link-seconds", SECONDS]
    with Topics.open() as topics:
        topics.send([f"s3://frames/{number}".encode() for number in range(100)], "linked")
        with ServiceProcess(tmp_path / "log", *flags, *topics.flags) as service:
            service.wait_for(lambda: store.asked > 32)
            assert post(service, b"s3://frames/1")[0] == 503
            assert post(service, picture(1))[0] == 200
            assert topics.committed() == 0
            store.fault = None
            service.wait_for(lambda: topics.committed() == 100)
            assert service.metrics()["driftsight_frames_total", "linked"] == 100
            assert service.total("rejected_messages_total") == 0
