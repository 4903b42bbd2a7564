"""Where the service agrees to listen. No test here opens a port beyond loopback."""

import socket
from unittest.mock import Mock

import pytest

from driftsight import DriftsightError
from driftsight.service.http.listening import listen
from driftsight.settings import ListenOptions
from tests.access.support import TOKEN
from tests.support import run


@pytest.fixture
def bind(monkeypatch):
    monkeypatch.setattr(socket, "create_server", stand_in := Mock())
    return stand_in


def test_serve_does_not_start_on_an_open_address_with_no_token(tmp_path):
    # The missing reference would end a service that wrongly went on.
    flags = ["--host", "0.0.0.0", "--port", 0, "--open-ingest", "127.0.0.0/8", "--reference", "absent.ref"]
    ended = run("serve", *flags, cwd=tmp_path, DRIFTSIGHT_TOKEN="")
    assert ended.returncode == 1
    assert "needs a token. Give it in DRIFTSIGHT_TOKEN or --token-file" in ended.stderr
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("host", ["0.0.0.0", "0", "", "::", "198.51.100.7", "2001:db8::7"])
def test_any_spelling_of_an_open_address_needs_a_token(bind, host):
    with pytest.raises(DriftsightError, match="needs a token"):
        listen(ListenOptions(host=host))
    bind.assert_not_called()
    assert listen(ListenOptions(host=host, token=TOKEN)) is bind.return_value


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
def test_loopback_needs_none(host):
    with listen(ListenOptions(host=host, port=0)) as listener:
        assert listener.getsockname()[0] == "127.0.0.1"


def test_a_port_in_use_is_named():
    with listen(ListenOptions(port=0)) as first:
        port = first.getsockname()[1]
        with pytest.raises(DriftsightError, match=f"Cannot listen on 127.0.0.1:{port}: .*in use"):
            listen(ListenOptions(port=port))
