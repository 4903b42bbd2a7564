import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from tests.access.support import BEARER, TOKEN, ask


@pytest.fixture
def redirector():
    """The address of a server that redirects to itself, and the paths that it was asked for."""
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_response(302)
            self.send_header("Location", "/elsewhere")
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        yield f"http://127.0.0.1:{server.server_port}", asked
        server.shutdown()


def test_each_command_sends_the_token(guarded, frame, command):
    assert ask(guarded, "POST", "/v1/frames?stream=dock", BEARER, frame).status == 200
    target = ["dock", "--url", guarded.url]

    def learning():
        shown = command("baseline", "show", *target, "--json", DRIFTSIGHT_TOKEN=TOKEN).shown
        return json.loads(shown)["learning"]

    assert command("baseline", "relearn", *target, "--token-file", guarded.folder / "token").status == 0
    assert learning() == 0
    assert command("baseline", "rollback", *target, DRIFTSIGHT_TOKEN=TOKEN).status == 0
    assert learning() is None


@pytest.mark.parametrize("action", ["show", "relearn", "rollback"])
@pytest.mark.parametrize(("token", "fault"), [("", "missing"), (TOKEN[::-1], "wrong")])
def test_a_refusal_says_where_the_token_goes(guarded, command, action, token, fault):
    ended = command("baseline", action, "dock", "--url", guarded.url, DRIFTSIGHT_TOKEN=token)
    assert ended.status == 1
    assert ended.shown == f"Error: The token is {fault}. Give it in DRIFTSIGHT_TOKEN or --token-file.\n"


def test_the_token_follows_no_redirect(redirector, command):
    url, asked = redirector
    assert "redirects" in command("baseline", "show", "--url", url, DRIFTSIGHT_TOKEN=TOKEN).shown
    assert asked == ["/v1/baselines"]


def test_the_token_passes_no_proxy_in_the_clear(guarded, redirector, command):
    proxy, asked = redirector
    variables = {"DRIFTSIGHT_TOKEN": TOKEN, "http_proxy": proxy, "no_proxy": ""}
    assert (command("baseline", "show", "--url", guarded.url, **variables).status, asked) == (0, [])


def test_a_login_in_the_url_is_refused(guarded, command):
    ended = command("baseline", "show", "--url", guarded.url.replace("//", f"//ada:{TOKEN}@"))
    assert "--url takes no login" in ended.shown
    assert TOKEN not in ended.shown
