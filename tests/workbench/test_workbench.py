"""In one file, so that one process imports torch and starts the browser."""

import io
import socket
import threading

import numpy as np
import pytest
import torch
from fastapi.testclient import TestClient
from PIL import Image
from playwright.sync_api import expect
from torch import nn
from typer.testing import CliRunner

from driftsight.cli import app
from driftsight.features.decoding import decode
from driftsight.features.heat import heat_overlay
from driftsight.models.explain.attribution import attribute
from driftsight.models.explain.methods import METHODS
from driftsight.models.explain.subject import Subject, as_inputs
from driftsight.models.explain.workbench import gallery, worker
from driftsight.models.explain.workbench.app import build_app
from driftsight.models.explain.workbench.gallery import Gallery, Picture
from driftsight.models.explain.workbench.models import Cell, Model, share_labels
from driftsight.models.explain.workbench.server import Workbench, listen
from driftsight.models.explain.workbench.worker import Worker
from tests.console.conftest import browser, visit  # noqa: F401
from tests.support import picture, pictures, write_pictures

# ruff: noqa: F811

MARKUP = "<b>bold</b>"


def network(seed):
    """Its head is centred on the pictures, so that its answers vary."""
    torch.manual_seed(seed)
    body = nn.Sequential(nn.Conv2d(3, 6, 3), nn.ReLU(), nn.Conv2d(6, 6, 3), nn.ReLU())
    net = nn.Sequential(
        body, nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(6, 3), nn.BatchNorm1d(3, 1e-9, 1)
    )
    net(as_inputs(np.stack([decode(picture(number), (16, 16)) for number in range(24)])))
    return net.eval().requires_grad_(False)


@pytest.fixture(scope="module")
def subjects():
    first, second, labels = network(0), network(1), ["cat", "dog", MARKUP]
    forwards = {"first": first, MARKUP: second, "black box": lambda inputs: first(inputs)}
    return [Subject(name, (16, 16), labels, forward) for name, forward in forwards.items()]


def some_pictures(count=24):
    return [Picture(f"{number}.jpg", picture(number), label="cat") for number in range(count)]


def finish(work):
    while work.step():
        pass


def probabilities(subject, count=24):
    return subject.probabilities(np.stack([decode(picture(n), subject.size) for n in range(count)]))


@pytest.fixture
def work(subjects):
    return Worker(Gallery(some_pictures(3)), [Model(subject) for subject in subjects])


@pytest.fixture
def client(work):
    return TestClient(build_app(work), base_url="http://127.0.0.1:8010")


@pytest.fixture
def serve(subjects):
    started = []

    def start(listed, models=subjects):
        bench = Workbench(listen(0), listed, models)
        started.append((bench, thread := threading.Thread(target=bench.run)))
        thread.start()
        return bench

    yield start
    for bench, thread in started:
        bench.stop()
        thread.join()


def test_questions_go_before_predictions_and_replace_older_ones(work):
    left, wanted = (Cell(picture=number, model=0, method="gradcam") for number in (1, 2))
    work.step()
    work.want([left])
    work.want([wanted])
    work.step()
    made = work.explanations.get(wanted.key)
    assert made.overlay
    assert work.predictions == []
    finish(work)
    assert work.explanations.get(wanted.key) is made
    assert work.explanations.get(left.key) is None
    for place, model in enumerate(work.models):
        expected = probabilities(model.subject, 3)
        confidences = [each.verdicts[place].confidence for each in work.predictions]
        assert confidences == pytest.approx(expected.max(axis=1), abs=1e-3)
    of_cat = [each.verdicts[0].of_label for each in work.predictions]
    assert of_cat == pytest.approx(probabilities(work.models[0].subject, 3)[:, 0], abs=1e-3)


@pytest.mark.parametrize("model", [0, 2], ids=["torch", "black box"])
def test_long_work_shows_progress_and_ends_once_nobody_wants_it(client, work, model, monkeypatch):
    cell, seen = Cell(picture=0, model=model, method="occlusion"), []

    def look_and_leave(*_):
        if work.job.passes:
            seen.extend(client.post("/api/cells", json=[cell.model_dump()]).json())
            client.post("/api/cells", json=[])

    monkeypatch.setattr(worker, "FORGOTTEN_SECONDS", 0)
    work.want([cell])
    with work.models[0].subject.network.register_forward_hook(look_and_leave):
        work.step()
    assert len(seen) == 1
    assert seen[0]["passes"] > 0
    assert work.explanations.get(cell.key) is None
    work.want([cell])
    work.step()
    assert work.explanations.get(cell.key).overlay


@pytest.mark.parametrize("method", METHODS)
def test_every_method_draws(work, method):
    work.want([cell := Cell(picture=0, model=0, method=method)])
    work.step()
    made = work.explanations.get(cell.key)
    assert made.problem == ""
    assert Image.open(io.BytesIO(made.overlay)).size == (64, 48)


def test_a_model_without_names_borrows_them_only_where_there_is_no_doubt():
    labels = ["01", "ab", "012", "abc", "cba", "0123"]
    models = [Subject(each, (16, 16), list(each), None) for each in labels]
    assert [(borrower.name, lender.name) for borrower, lender in share_labels(models)] == [("01", "ab")]
    assert ["".join(model.labels) for model in models] == ["ab", *labels[1:]]


def test_old_explanations_make_room(subjects, monkeypatch):
    monkeypatch.setattr(worker, "CACHE_BYTES", 12_000)
    work = Worker(Gallery(some_pictures(8)), [Model(subjects[0])])
    cells = [Cell(picture=number, model=0, method="gradcam") for number in range(8)]
    for cell in cells:
        work.want([cell])
        work.step()
    kept = [work.explanations.get(cell.key) for cell in cells]
    assert kept[-1]
    assert sum(len(each.overlay) for each in kept if each) < 12_000
    assert kept[0] is None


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
    (tmp_path / "own.py").write_text(
        "from tests.workbench.test_workbench import network\nnet = lambda: network(0)"
    )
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


def test_comparing_in_the_browser(serve, visit, subjects):
    bench = serve([Picture(MARKUP + "\udcff", picture(0), flag=MARKUP), *some_pictures(2)])
    page = visit(bench.url)
    cells = page.locator(".cell")
    expect(cells).to_have_count(3)
    expect(cells.nth(2).locator(".problem")).to_contain_text("occlusion")
    expect(page.locator(".flag")).to_have_text(MARKUP)
    ranked = np.argsort(-probabilities(subjects[0], 1)[0])
    expect(cells.first.locator(".guess bdi")).to_have_text([subjects[0].labels[n] for n in ranked])

    cells.first.locator(".guess").last.click()
    expect(cells.nth(1).locator("[aria-pressed=true] bdi")).to_have_text(subjects[0].labels[ranked[-1]])
    page.get_by_label("Class").fill("")
    page.get_by_label("Method").select_option("saliency")
    page.get_by_label("Layer").first.select_option(subjects[0].layers[0])
    page.get_by_label("Neuron").first.fill("1")
    page.keyboard.press("Enter")
    asked = Cell(picture=0, model=0, method="saliency", layer=subjects[0].layers[0], neuron=1)
    expect(cells.first.locator("img")).to_have_attribute("src", f"overlays/{asked.key}")
    expect(page.locator("[aria-busy]")).to_have_count(0)

    def transforms():
        return page.locator(".view img").evaluate_all("all => all.map(e => getComputedStyle(e).transform)")

    page.locator(".view").first.dblclick()
    zoomed = transforms()
    page.locator(".view").nth(1).hover()
    page.mouse.down()
    page.locator(".view").nth(1).hover(position={"x": 60, "y": 60})
    page.mouse.up()
    assert zoomed[0].startswith("matrix(2, 0, 0, 2,")
    assert zoomed == [zoomed[0]] * 3 != transforms() == [transforms()[0]] * 3
    assert page.locator("b").count() == 0
    assert all(url.startswith(bench.url) for url in page.asked)


def test_picking_from_the_plots(serve, visit, subjects):
    page = visit(serve(some_pictures(), subjects[:2]).url)
    expect(page.locator(".progress")).to_have_text("24 of 24 predicted")
    first, second = (probabilities(subject) for subject in subjects[:2])

    def move_to(confidence, height):
        box = page.locator(".grid").evaluate("grid => grid.getBoundingClientRect()")
        plot = page.locator(".plot").bounding_box()
        page.mouse.move(box["x"] + confidence * box["width"], plot["y"] + height * plot["height"])

    def expect_picked(numbers):
        assert 0 < len(numbers) < 24
        expect(page.locator(".chip[aria-pressed=true]")).to_have_text(f"Picked {len(numbers)}")
        expect(page.locator(".rows .path")).to_have_text([f"{number}.jpg" for number in numbers[:4]])

    move_to(0, 0.01)
    page.mouse.down()
    move_to(1.01, 0.44)
    page.mouse.up()
    expect_picked(np.flatnonzero(first.argmax(axis=1) != second.argmax(axis=1)))

    # The first picture lies on its level's line.
    agree = first[0].argmax() == second[0].argmax()
    move_to((first[0].max() + second[0].max()) / 2, 0.637 if agree else 0.241)
    expect(page.locator(".preview .path")).to_have_text("0.jpg")
    page.mouse.down()
    page.mouse.up()
    expect_picked([0])

    page.get_by_label("Plot").select_option("confidence 1")
    bins = np.minimum(19, (20 * second.max(axis=1)).astype(int))
    move_to((bins[5] + 0.5) / 20, 0.5)
    page.mouse.down()
    page.mouse.up()
    expect_picked(np.flatnonzero(bins == bins[5]))


def test_adding_pictures_to_an_empty_page(serve, visit, subjects):
    page = visit(serve([], subjects[:1]).url)
    expect(page.locator(".rows")).to_contain_text("no images yet")
    files = {MARKUP: picture(0), "notes.jpg": b"notes"}
    page.locator("[type=file]").set_input_files(
        [{"name": name, "mimeType": "image/jpeg", "buffer": content} for name, content in files.items()]
    )
    expect(page.locator(".trouble")).to_contain_text("notes.jpg cannot be used")
    expect(page.locator(".rows .path")).to_have_text(MARKUP)
    expect(page.locator(".cell img[src^=overlays]")).to_be_visible()
    expect(page.locator(".progress")).to_have_text("1 of 1 predicted")
    assert "422" in page.complaints.pop()
