import base64
import json
import os
import select
import shlex
import sys
import threading
from dataclasses import asdict
from pathlib import Path

import pytest

from driftsight.errors import DriftsightError
from driftsight.service.kafka import sender
from driftsight.service.retraining import courier
from driftsight.service.retraining.targets import open_target
from driftsight.settings import load_settings
from tests.retraining.support import Receiver, Site

STREAM = "$(touch made); `x` 'süd' \"1\" {{ 7 }}\n%s"
SECRET = "s3cret-Token"


@pytest.fixture
def made(vector_monitor, storage):
    site = Site(vector_monitor, storage, retrain_dry_run=True)
    site.drift(STREAM)
    return site.trigger.decide().request


@pytest.fixture
def secret_file(tmp_path):
    (path := tmp_path / "secret").write_text(f"{SECRET}\r\n")
    return path


def target(**flags):
    return open_target(load_settings(flags, None))


def python(code, *arguments):
    return shlex.join([sys.executable, "-S", "-c", code, *map(str, arguments)])


def test_a_plain_webhook_gets_the_request_and_the_token_of_the_moment(made, receiver, secret_file):
    send = target(retrain_webhook=f"{receiver.url}/retrain", retrain_secret_file=secret_file)
    send(made)
    secret_file.write_text("Bearer renewed")
    send(made)
    assert [post.headers["Authorization"] for post in receiver.posts] == [
        f"Bearer {SECRET}",
        "Bearer renewed",
    ]
    assert receiver.bodies == [asdict(made)] * 2
    assert receiver.bodies[0]["streams"][0]["stream"] == STREAM


@pytest.mark.parametrize("version", [2, 3])
def test_airflow_starts_one_run_and_its_refusal_of_a_repeat_is_success(made, receiver, monkeypatch, version):
    runs, path = {}, f"/airflow/api/v{version - 1}/dags/retrain/dagRuns"
    login = "Bearer jwt" if version == 3 else "Basic " + base64.b64encode(f"ann:{SECRET}".encode()).decode()

    def airflow(post):
        if (post.path, post.body) == ("/airflow/auth/token", {"username": "ann", "password": SECRET}):
            return 201, [], b'{"access_token": "jwt"}'
        if (post.path, post.headers["Authorization"]) != (path, login):
            return (401,)
        if post.body.keys() != {"dag_run_id", "conf"} | ({"logical_date"} if version == 3 else set()):
            return (422,)
        return (200,) if runs.setdefault(post.body["dag_run_id"], post.body) is post.body else (409,)

    receiver.answer = airflow
    monkeypatch.setenv("DRIFTSIGHT_RETRAIN_SECRET", SECRET)
    flags = {"retrain_webhook": receiver.url + path, "retrain_format": f"airflow{version}"}
    for _ in range(2):
        target(**flags, retrain_user="ann")(made)
    assert {name: run["conf"] for name, run in runs.items()} == {made.idempotency_key: asdict(made)}
    with pytest.raises(OSError, match="answered 401"):
        target(**flags, retrain_user="bob")(made)


@pytest.mark.parametrize("status", [301, 302, 303, 307, 308, 401, 409, 500])
def test_no_redirect_is_followed_and_no_secret_is_quoted(made, receiver, secret_file, status):
    receiver.answer = lambda post: (status, [("Location", f"{receiver.url}/elsewhere")], SECRET.encode())
    with pytest.raises(OSError, match=f"answered {status}") as raised:
        target(retrain_webhook=f"{receiver.url}/?key={SECRET}", retrain_secret_file=secret_file)(made)
    assert (len(receiver.posts), SECRET in str(raised.value)) == (1, False)


def test_a_proxy_never_sees_a_secret_in_plain_http(made, receiver, secret_file, monkeypatch):
    with Receiver() as proxy:
        monkeypatch.setenv("http_proxy", proxy.url)
        monkeypatch.setenv("no_proxy", "none")
        target(retrain_webhook=receiver.url, retrain_secret_file=secret_file)(made)
    assert (len(receiver.posts), proxy.posts) == (1, [])


def test_a_slow_target_does_not_hold_up_a_stop(vector_monitor, storage, receiver, monkeypatch):
    monkeypatch.setattr(courier, "STOP_SECONDS", 0.1)
    asked, released = threading.Event(), threading.Event()

    def slowly(post):
        asked.set()
        released.wait(20)
        return (200,)

    receiver.answer = slowly
    site = Site(vector_monitor, storage, retrain_webhook=receiver.url, retrain_timeout="1h")
    site.drift("a")
    site.trigger.decide()
    with site.trigger.courier.running():
        assert asked.wait(30)
    assert site.trigger.decide().outcome == "pending"
    released.set()


def test_a_webhook_that_hangs_is_given_up(made, receiver):
    released = threading.Event()
    receiver.answer = lambda post: (released.wait(30) and 200,)
    with pytest.raises(OSError, match="no answer: TimeoutError"):
        target(retrain_webhook=receiver.url, retrain_timeout="1s")(made)
    released.set()


def test_a_command_reads_the_request_and_sees_no_shell_and_no_secret(made, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("DRIFTSIGHT_TOKEN", SECRET)
    code = "import json, os, sys; seen = [json.load(sys.stdin), sys.argv[1:], [*os.environ]]"
    code += "; json.dump(seen, open('got', 'w'))"
    target(retrain_command=f"{python(code)} 'two words' $HOME > made")(made)
    given, arguments, variables = json.loads(Path("got").read_text())
    assert (given, arguments) == (asdict(made), ["two words", "$HOME", ">", "made"])
    assert ("DRIFTSIGHT_TOKEN" in variables, "PATH" in variables, Path("made").exists()) == (
        False,
        True,
        False,
    )


def test_a_command_that_fails_says_why(made):
    with pytest.raises(OSError, match=r"status 1: 'x{291}no quota'"):
        target(retrain_command=python("import sys; sys.exit('x' * 10**6 + 'no quota')"))(made)


def test_a_command_that_overruns_is_killed_with_its_children(made, tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    reader = os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)
    command = ["sh", "-c", '(echo begun; sleep 30) > "$0" & wait', str(pipe)]
    with pytest.raises(OSError, match="took over 1 seconds"):
        target(retrain_command=command, retrain_timeout="1s")(made)
    assert os.read(reader, 99) == b"begun\n"
    assert select.select([reader], [], [], 20)[0]  # No writer is left.
    os.close(reader)


def test_a_topic_gets_the_request_once_after_an_outage(made, topics, monkeypatch):
    monkeypatch.setattr(sender, "DELIVERY_SECONDS", 0.3)
    send = target(brokers=topics.address, retrain_topic=topics.name("results"))
    topics.cluster.stop_broker()
    with pytest.raises(OSError, match="results"):
        send(made)
    topics.cluster.start_broker()
    monkeypatch.undo()
    for _ in range(2):
        send(made)
    [record] = topics.records("results")
    assert (record.key(), json.loads(record.value())) == (b"gate", asdict(made))
    assert record.headers() == [("idempotency-key", made.idempotency_key.encode())]


HOOK = "http://127.0.0.1:1/hook"


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ({"retrain_webhook": "file:///tmp/hook"}, "give an http"),
        ({"retrain_webhook": "127.0.0.1:1/hook"}, "give an http"),
        ({"retrain_webhook": "http://127.0.0.1:port/"}, "give an http"),
        ({"retrain_webhook": f"http://{SECRET}@127.0.0.1:1/"}, "a login goes in --retrain-user"),
        ({"retrain_webhook": HOOK, "retrain_secret": SECRET}, "shows in the list of processes"),
        ({"retrain_webhook": HOOK, "retrain_secret_file": SECRET}, "Cannot read the file"),
        ({"retrain_webhook": HOOK, "retrain_user": "ann"}, "needs a password"),
        ({"retrain_webhook": HOOK, "retrain_format": "airflow3"}, "ends in /api/v2/dags/DAG_ID/dagRuns"),
        ({"retrain_webhook": HOOK, "retrain_command": "true"}, "one target"),
        ({"retrain_command": "no-such-program --now"}, "no program"),
        ({"retrain_command": "true 'open"}, "No closing quotation"),
        ({"retrain_cooldown": "0"}, "a duration"),
    ],
)
def test_a_target_that_cannot_work_stops_the_start(flags, message):
    with pytest.raises(DriftsightError, match=message) as raised:
        target(**flags)
    assert SECRET not in str(raised.value)
