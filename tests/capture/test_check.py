import base64
import json
import re

import numpy as np
import pytest
from rich.console import Console

from driftsight import DriftsightError
from driftsight.cli.cards import card
from driftsight.features.decoding import decode
from driftsight.service.capture.findings import Finding
from tests.capture.support import command, listening, produce, reading
from tests.support import picture, pictures, run
from tests.wire import clients
from tests.wire.clients import Sent, kserve

RED = np.tile(np.uint8([200, 30, 10]), (1, 8, 12, 1))


def findings(*arguments):
    return [json.loads(line) for line in command("check", "--json", *arguments).stdout.splitlines()]


@pytest.fixture
def saved(tmp_path):
    """The arguments that give `check` a message."""

    def save(sent, name="message"):
        (tmp_path / name).write_bytes(sent.value)
        return [tmp_path / name, *(f"--header={name}: {value}" for name, value in sent.headers.items())]

    return save


def test_a_logged_batch(saved):
    sent = kserve(clients.v1_images(pictures(6)), copied={"X-Camera": "gate-1"}, time=86_400)
    found = findings(*saved(sent), "--stream-header", "X-Camera")
    expected = {
        "status": "frame",
        "format": "cloudevent/v1",
        "stream": "gate-1",
        "time": "1970-01-02T00:00:00.000Z",
        "request_id": "e-17",
        "batch": 6,
        "content": "JPEG",
        "size": [64, 48],
    }
    assert [{name: each[name] for name in expected} for each in found] == [expected] * 4


def test_the_order_of_colours_and_the_scaling_show(saved):
    message = saved(clients.v2_http({"pixels": RED}))
    assert findings(*message)[0]["mean_rgb"] == [200, 30, 10]
    assert findings(*message, "--tensor-channels", "bgr")[0]["mean_rgb"] == [10, 30, 200]
    message = saved(clients.v2_http({"pixels": np.float32(RED) / 255}))
    assert findings(*message, "--tensor-scaling", "unit")[0]["range"] == [10, 200]
    assert findings(*message, "--tensor-scaling", "raw")[0]["range"] == [0, 1]


def test_the_terminal_draws_the_picture_if_it_has_colours():
    finding = Finding("m", "frame", stream="[red]\x1b[2J\n", pixels=RED[0])
    drawn = {}
    for colours in ("truecolor", None):
        console = Console(force_terminal=True, color_system=colours, no_color=False, markup=False, width=100)
        with console.capture() as capture:
            console.print(card(finding, console))
        drawn[colours] = capture.get()
    assert "\x1b[38;2;200;30;10;48;2;200;30;10m▀" in drawn["truecolor"]
    assert "▀" not in drawn[None]
    assert all(r"[red]\x1b[2J\n" in text for text in drawn.values())


def test_the_page_holds_the_pixels_that_the_encoder_gets(saved, tmp_path, reference, monitor):
    sent = Sent(picture(3), {"x-stream": "<script>alert(1)</script>"})
    [found] = findings(*saved(sent), "--reference", reference, "--report", tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text()
    shown = clients.pixels_of(base64.b64decode(re.search(r"base64,([^\"]+)", page)[1]))
    assert np.array_equal(shown, decode(picture(3), monitor.reference.contents.encoder.size))
    assert "&lt;script&gt;" in page
    assert "<script" not in page
    assert found["score"] == next(monitor.score([picture(3)])).score


@pytest.mark.parametrize(
    ("sent", "status", "remedy"),
    [
        (Sent(b"store://bucket/a.jpg"), "refused", "--link-prefixes"),
        (clients.v2_http({"x": np.zeros((1, 3, 5, 3), "u1")}), "refused", "--tensor-layout"),
        (clients.v2_http({"left": RED, "right": RED}), "refused", "--input-name"),
        (
            kserve(Sent(picture(0)), structured=True, component="transformer"),
            "ignored",
            "--component transformer",
        ),
    ],
)
def test_a_refusal_names_the_setting_that_cures_it(saved, sent, status, remedy):
    [found, _] = findings(saved(sent)[0], saved(Sent(picture(0)), "good")[0])
    assert found["status"] == status
    assert remedy in found["message"]


def test_it_fails_if_nothing_suits_the_reference(saved, embedding_reference):
    result = run("check", *saved(Sent(picture(0))), "--reference", embedding_reference)
    assert "the reference was fitted on embeddings of 16 numbers, not on images" in result.stdout
    assert "None of the messages can be used." in result.stderr
    assert result.returncode == 1


def test_the_page_never_replaces_a_message(saved):
    [path] = saved(Sent(picture(0)))
    with pytest.raises(DriftsightError, match="would be overwritten"):
        command("check", path, "--report", path)


def test_a_topic_shows_its_newest_messages_with_their_responses(topics):
    messages = []
    for name in map(str, range(30)):
        messages.append(clients.v2_http({"pixels": RED}, request_id=name))
        messages.append(clients.v2_response({"logits": np.float32([[1, 2, 3]])}, name))
    produce(topics, messages)
    found = findings(*reading(topics), "--count", 3)
    assert [each["status"] for each in found] == ["frame"] * 3 + ["response"] * 3
    assert [each["request_id"] for each in found] == ["27", "28", "29"] * 2
    shown = command("check", *reading(topics)).stdout
    assert "5 frames of 1 stream, 5 responses (5 joined to these frames)." in shown


def test_a_port_shows_each_message_at_once_and_waits_for_the_last_response():
    request = kserve(clients.v1_images([picture(0)]))
    response = kserve(clients.v1_predictions([[0.2, 0.8]]), kind="response")
    with listening("check", "--json", "--count", 2) as (process, post):
        assert post(Sent(picture(0), {"origin": "https://other.test"})) == 403
        for sent, code, status in [(Sent(b""), 400, "refused"), (request, 200, "frame")]:
            assert post(sent) == code
            assert json.loads(process.stdout.readline())["status"] == status
        assert post(Sent(picture(1))) == 503
        assert post(response) == 200
        assert json.loads(process.stdout.readline())["range"] == [0.2, 0.8]
        assert process.wait(30) == 0
        assert "1 joined" in process.stderr.read()
