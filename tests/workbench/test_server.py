"""The routes, their guards, and the command."""

import io
import socket

import pytest
from PIL import Image
from typer.testing import CliRunner

from driftsight.cli import app
from driftsight.features.decoding import decode
from driftsight.features.heat import heat_overlay
from driftsight.models.explain.attribution import attribute
from driftsight.models.explain.workbench import gallery
from driftsight.models.explain.workbench.gallery import Gallery, Picture
from driftsight.models.explain.workbench.models import Cell, Model
from driftsight.models.explain.workbench.server import Workbench
from driftsight.models.explain.workbench.worker import Worker
from tests.support import picture, pictures, write_pictures
from tests.workbench.support import finish, some_pictures


def test_the_overlay_is_of_the_class_layer_and_neuron_asked_for(client, work, subjects):
    subject, overlays = subjects[0], set()
    layer = subject.layers[0]
    for target, asked in [
        (0, {"target": "CAT"}),
        (1, {"target": "1"}),
        (None, {"layer": layer, "neuron": 1}),
    ]:
        question = [{"picture": 1, "model": 0, "method": "saliency"} | asked]
        assert client.post("/api/cells", json=question).json() == [{}]
        work.step()
        overlay = client.get(client.post("/api/cells", json=question).json()[0]["overlay"]).content
        pixels = decode(picture(1), subject.size)
        heat = attribute(subject, pixels, "saliency", target, asked.get("layer"), asked.get("neuron"))
        assert overlay == gallery.as_jpeg(heat_overlay(decode(picture(1), (64, 48)), heat))
        overlays.add(overlay)
    assert len(overlays) == 3


def test_a_bad_picture_or_question_stops_nothing(subjects, tmp_path):
    listed = [Picture("gone.jpg", tmp_path / "gone.jpg"), *some_pictures(1)]
    work = Worker(Gallery(listed), [Model(subjects[0])])
    odd = [{"picture": 0}, {"target": "yak"}, {"layer": "yak"}, {"method": "yak"}, {"neuron": 10**6}]
    cells = [Cell(**{"picture": 1, "model": 0, "method": "gradcam"} | each) for each in odd]
    work.want(cells)
    finish(work)
    problems = [work.explanations.get(cell.key).problem for cell in cells]
    for problem, word in zip(problems, ["gone.jpg", "yak", "yak", "yak", "neuron"], strict=True):
        assert word in problem
        assert "failed" not in problem
    assert [len(each.verdicts) for each in work.predictions] == [0, 1]


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "elsewhere.test"},
        {"Host": "127.0.0.1.elsewhere.test:8010"},
        {"Origin": "http://elsewhere.test"},
        {"Origin": "http://127.0.0.1:8011"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "same-site"},
    ],
)
def test_other_sites_are_refused(client, work, headers):
    assert client.get("/pictures/0/view", headers=headers).status_code == 403
    assert client.post("/api/pictures?name=a", content=picture(0), headers=headers).status_code == 403
    assert len(work.gallery.pictures) == 3


def test_only_listed_pictures_and_models_can_be_named(client, tmp_path):
    unlisted = write_pictures(tmp_path, pictures(1)) / "0000.jpg"
    for path in (
        "/pictures/3/view",
        "/pictures/-1/view",
        f"/pictures/{unlisted}/view",
        "/overlays/0",
        "/docs",
    ):
        assert client.get(path).status_code == 404
    question = {"picture": 0, "model": 0, "method": "gradcam"}
    assert client.post("/api/cells", json=[question | {"model": 3}]).status_code == 404
    assert client.post("/api/cells", json=[question | {"model": str(unlisted)}]).status_code == 422
    assert client.post("/api/cells", json=[question] * 33).status_code == 422
    shown = client.get("/pictures/0/view")
    assert Image.open(io.BytesIO(shown.content)).size == (64, 48)
    assert shown.headers["content-security-policy"].startswith("default-src 'none'")


def test_uploads_are_limited(client, work, monkeypatch):
    def add(content):
        return client.post("/api/pictures?name=a.jpg", content=content)

    monkeypatch.setattr(gallery, "ALL_UPLOADS_BYTES", len(picture(0)) + 100)
    assert add(bytes(gallery.LARGEST_UPLOAD_BYTES + 1)).status_code == 413
    assert add(iter([picture(0)])).status_code == 411
    assert "not an image" in add(b"<svg/>").json()["detail"]
    assert add(picture(0)).json() == 3
    assert "give their folder as SOURCE" in add(picture(0)).json()["detail"]
    assert len(work.gallery.pictures) == 4


def test_the_command_flags_frames_by_a_reference(reference, monitor, tmp_path, monkeypatch):
    started = []
    monkeypatch.setattr(Workbench, "run", lambda bench: started.append(bench))
    monkeypatch.setattr("driftsight.demo.browser.show", lambda url: None)
    write_pictures(tmp_path, pictures(20) + pictures(60, blurred=True))
    (tmp_path / "own.py").write_text("from tests.workbench.support import network\nnet = lambda: network(0)")
    words = ["workbench", str(tmp_path), f"--model={tmp_path}/own.py:net", f"--reference={reference}"]
    words += ["--size", "20x12"]
    assert CliRunner().invoke(app, [*words, "--port", "0"]).exit_code == 0
    assert started[0].url.startswith("http://127.0.0.1:")
    assert started[0].worker.models[0].subject.size == (20, 12)
    flagged = {each.name for each in started[0].worker.gallery.pictures if each.flag}
    assert flagged == {frame.id for frame in monitor.score(tmp_path) if frame.ood} != set()
    (tmp_path / "calm").write_text('{"stream": "a", "window": 0, "alarm": false, "why": null}')
    calm = CliRunner().invoke(app, [*words[:3], f"--scan={tmp_path}/calm", "--port", "0"])
    assert "`score --json` names all" in " ".join(calm.stderr.split())
    with socket.create_server(("127.0.0.1", 0)) as taken:
        refused = CliRunner().invoke(app, [*words, "--port", str(taken.getsockname()[1])])
    assert "Set --port" in str(refused.exception)
