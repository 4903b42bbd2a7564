"""Prometheus and Alertmanager on loopback, and a small JSON server to stand for other systems."""

import json
import re
import subprocess
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import urlencode

from tests.operations.timelines import RULES
from tests.service.test_http import free_port, request
from tests.support import tool

SECONDS_IN = {"m": 1, "h": 60, "d": 24 * 60}


def sped_up(rules):
    """A minute becomes a second, in each `for`, `keep_firing_for` and range."""
    return re.sub(r"(for: |\[)(\d+)([mhd])\b", lambda m: f"{m[1]}{int(m[2]) * SECONDS_IN[m[3]]}s", rules)


class Server:
    def __init__(self, address):
        self.address = address

    def get(self, path, **parameters):
        """None until it is up."""
        with suppress(OSError, ValueError):
            status, answer = request(self.address, f"{path}?{urlencode(parameters)}")
            assert status == 200, (parameters, answer)
            return answer


@contextmanager
def running(program, folder, config, *flags):
    address = f"127.0.0.1:{free_port()}"
    (folder / f"{program}.yaml").write_text(json.dumps(config))
    command = [tool(program), f"--config.file={program}.yaml", f"--web.listen-address={address}", *flags]
    with (
        (folder / f"{program}.log").open("w") as log,
        subprocess.Popen(command, cwd=folder, stderr=log) as process,
    ):
        try:
            yield Server(address)
        finally:
            process.kill()


def alertmanager(folder, webhooks):
    """Tells each webhook of all alerts, and again every second."""
    quick = {"group_wait": "0s", "group_interval": "1s", "repeat_interval": "1s"}
    config = {
        "route": {"receiver": "all", "group_by": ["alertname", "model"]} | quick,
        "receivers": [{"name": "all", "webhook_configs": webhooks}],
    }
    flags = ["--storage.path=alerts", "--cluster.listen-address="]
    return running("prometheus-alertmanager", folder, config, *flags)


def prometheus(folder, target, alertmanager):
    (folder / "rules.yaml").write_text(sped_up(RULES.read_text()))
    config = {
        "global": {"scrape_interval": "1s", "evaluation_interval": "1s"},
        "rule_files": ["rules.yaml"],
        "alerting": {"alertmanagers": [{"static_configs": [{"targets": [alertmanager.address]}]}]},
        "scrape_configs": [{"job_name": "driftsight", "static_configs": [{"targets": [target]}]}],
    }
    return running("prometheus", folder, config, "--storage.tsdb.path=tsdb")


@contextmanager
def json_server(answer):
    """Gives its URL. `answer` turns a request and its body into a status, and a document or a page."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            status, document = answer(self, json.loads(body) if body else None)
            is_page = isinstance(document, str)
            self.send_response(status)
            self.send_header("Content-Type", "text/html" if is_page else "application/json")
            if status == 302:
                self.send_header("Location", "/login")
            self.end_headers()
            self.wfile.write((document if is_page else json.dumps(document)).encode())

        do_GET = do_POST  # noqa: N815

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.05]).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
