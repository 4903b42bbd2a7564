"""From a manifest to events, with a tiny backbone, on roads that only darken when wet."""

import contextlib
import json
import re
import shutil

import numpy as np
import pytest
import torch
from PIL import Image
from transformers import ResNetConfig, ResNetModel
from typer.testing import CliRunner

from driftsight import Reference
from driftsight.cli import app
from driftsight.errors import DriftsightError
from driftsight.features.graphs.prepare import prepare_graph
from driftsight.features.tables import write_table
from driftsight.models.road.clocks import spell_time
from driftsight.models.road.evaluation.predictions import read_predictions
from driftsight.models.road.learning.export import export
from driftsight.models.road.learning.lessons import Lessons
from driftsight.models.road.learning.network import RoadModel
from driftsight.models.road.learning.pictures import Pictures
from driftsight.models.road.manifest import read_footage
from driftsight.models.road.pictures import road_picture
from driftsight.models.road.stream import RoadScorer
from driftsight.models.training.storage import load_model
from driftsight.monitor.results import Progress
from driftsight.settings import EncoderOptions
from tests.test_manual import example

STEP, MORNING = 600, 1_780_300_800
# As bright as snow, which `road prepare --brightest` lets through.
BRIGHT_FRAME = "1-3-25.png"
# Each day's split, and whether it has labels. Frames 8 to 19 of 30 are wet.
DAYS = [("train", True), ("train", False), ("validation", True), ("test", True)]
STEPS = ["baseline", "self-supervised", "pseudo-labelled-1", "temporal"]


def road(*arguments):
    return CliRunner().invoke(app, ["road", *map(str, arguments)])


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("road"), np.random.default_rng(0)
    rows = [("path", "site", "time", "label", "split")]
    for site, day, frame in np.ndindex(2, len(DAYS), 30):
        (split, labelled), wet, name = DAYS[day], 8 <= frame < 20, f"{site}-{day}-{frame}.png"
        Image.fromarray(rng.normal(80 if wet else 140, 10, (32, 32, 3)).astype(np.uint8)).save(folder / name)
        time = spell_time(MORNING + day * 40 * 86400 + frame * STEP, 7200)
        rows.append((name, "ab"[site], time, ("dry", "wet")[wet] * labelled, split))
    Image.new("RGB", (32, 32), (235,) * 3).save(folder / BRIGHT_FRAME)
    write_table(folder / "prepared.csv", rows)
    torch.manual_seed(0)
    config = ResNetConfig(embedding_size=8, hidden_sizes=[8, 16, 16], depths=[1, 1, 1], layer_type="basic")
    ResNetModel(config).save_pretrained(folder / "backbone")
    return folder


def train(folder, out, *more, manifest="prepared.csv"):
    flags = "--size", 32, "--rounds", 1, "--effort", 0.1, "--backbone", folder / "backbone"
    return road("train", folder / manifest, "--out", out, *flags, *more)


def rows_of(folder):
    return [line.split(",") for line in (folder / "prepared.csv").read_text().splitlines()]


@pytest.fixture(scope="module")
def models(folder):
    result = train(folder, folder / "models")
    assert result.exit_code == 0, result.exception
    return folder / "models"


@pytest.fixture(scope="module")
def exported(models):
    result = road("export", models / "temporal.safetensors", "--out", out := models.parent / "road.onnx")
    assert result.exit_code == 0, result.exception
    return out


def test_each_step_leaves_a_model_and_its_scores(models):
    expected = [f"{step}.{suffix}" for step in STEPS for suffix in ("csv", "safetensors")]
    assert sorted(path.name for path in models.iterdir()) == sorted([*expected, "best.safetensors"])
    assert "not an empty folder" in str(train(models.parent, models).exception)


def test_an_interrupted_curriculum_ends_as_an_unbroken_one(folder, models, tmp_path, monkeypatch):
    def until_the_warm_up(self, name, job, whole=Lessons._train):
        if name == "warm-up":
            raise InterruptedError
        return whole(self, name, job)

    with monkeypatch.context() as patch:
        patch.setattr(Lessons, "_train", until_the_warm_up)
        assert train(folder, tmp_path).exit_code
    assert train(folder, tmp_path).stderr.count("Resuming") == 6
    assert (tmp_path / "temporal.csv").read_bytes() == (models / "temporal.csv").read_bytes()


def test_predict_lists_the_events_and_gives_trainings_own_scores(folder, models, exported, tmp_path):
    result = road("predict", exported, folder / "prepared.csv", "--json", "--scores", tmp_path / "scores.csv")
    events = [json.loads(line) for line in result.stdout.splitlines()]
    assert [event["site"] for event in events] == list("aaaabbbb")
    # The wet frames are those from 11:20 to 13:10, and the model may follow them late.
    assert all("11:20" <= event["start"][11:16] <= "12:10" for event in events)
    assert all("13:00" <= event["end"][11:16] <= "14:00" for event in events)
    streamed, uncached = read_predictions(tmp_path / "scores.csv"), read_predictions(models / "temporal.csv")
    assert len(streamed) == len(rows_of(folder)) - 1  # With the bright frame.
    assert streamed.scores[np.isin(streamed.times, uncached.times)] == pytest.approx(
        uncached.scores, abs=1e-5
    )


@pytest.mark.parametrize("head", ["dense-lstm", "cnn"])
def test_a_stream_equals_six_passes_of_the_backbone(folder, models, tmp_path, head):
    torch.manual_seed(0)
    model = load_model(models / "baseline.safetensors", RoadModel).copy(head=head).eval()
    for weight in model.temporal.parameters():
        torch.nn.init.normal_(weight, std=0.2)
    export(model, tmp_path / "model.onnx")
    stream, history = RoadScorer(tmp_path / "model.onnx").stream(), []
    for frame, steps in enumerate([0, 1, 2, 3, 4, 7, 8, 9, 10, 14, 15, 16], start=4):
        picture = torch.tensor(road_picture(path := folder / f"0-0-{frame}.png", (32, 32)))
        history = [picture] * 6 if steps in (0, 14) else [*history, picture]
        expected = model(torch.stack(history[-model.design.length :])[None]).sigmoid().item()
        assert stream.score(path, steps * STEP) == pytest.approx(expected, abs=1e-5)
    assert stream.score(np.full((32, 32, 3), 250, np.uint8), 17 * STEP) is None


def test_a_model_that_is_sure_of_a_dry_road_can_be_exported(folder, models, tmp_path):
    model = load_model(models / "baseline.safetensors", RoadModel)
    torch.nn.init.constant_(model.single.bias, -14)
    export(model, tmp_path / "model.onnx")
    assert 0 <= RoadScorer(tmp_path / "model.onnx").stream().score(folder / "0-0-0.png", 0) < 1e-3


def test_predict_tells_what_it_leaves_out_and_which_camera_is_slow(folder, exported):
    header, *rows = rows_of(folder)
    Image.new("RGB", (32, 32), "white").save(folder / "white.png")
    rows[0][0], rows[1][0], rows[2][3] = "gone.png", "white.png", "offline"
    write_table(folder / "odd.csv", [header, *rows[:60], *rows[120:150:3]])
    told = road("predict", exported, folder / "odd.csv").stderr
    assert "Left out: 1 missing or unreadable, 1 over-exposed, 1 labelled offline." in told
    assert "600 s apart, not 1,800 s at b." in told


def test_frames_that_do_not_fit_in_memory_are_the_same_and_are_checked_first(folder, tmp_path, monkeypatch):
    footage = read_footage(folder / "prepared.csv")[np.arange(200, 240)]
    held = Pictures(footage, (32, 32), Progress())
    monkeypatch.setattr("driftsight.models.road.learning.pictures.CACHE_BYTES", 0)
    lazy = Pictures(footage, (32, 32), Progress())
    assert (lazy.held, lazy.brightest) == (None, 235)
    assert np.array_equal(lazy[np.arange(40)], held.held)
    footage.paths[-1] = folder / "prepared.csv"
    with pytest.raises(DriftsightError, match=r"prepared\.csv cannot be used"):
        Pictures(footage, (32, 32), Progress())


def test_a_manifest_that_was_split_by_hand(folder, tmp_path):
    header, *rows = rows_of(folder)
    rows = [[*row[:4], ("train", "validation")[at % 2]] for at, row in enumerate(rows[:30])]
    write_table(folder / "own.csv", [header, *rows, ["gone.png", "a", "2027-01-01 12:00Z", "dark", "train"]])
    result = train(folder, tmp_path, "--effort", 0.01, manifest="own.csv")
    assert "In 29 places a frame and the next are in different splits" in result.stderr
    assert "no rounds of pseudo-labels" in result.stderr
    assert {path.stem for path in tmp_path.iterdir()} == {"baseline", "self-supervised", "temporal", "best"}


def test_the_manuals_commands_and_example(folder, tmp_path, capsys):
    smaller = {
        "simulate": "--sites 3 --days 4 --labelled 0.75 --seed 1",
        "train": f"--size 32 --rounds 0 --effort 0.01 --backbone {folder / 'backbone'}",
        "fit": "--window 10 --precision float32 --threads 1",
    }
    with contextlib.chdir(tmp_path):
        for _, *words in map(str.split, example("docs/road.md", "sh").splitlines()):
            words += smaller.get(words[words[0] == "road"], "").split()
            result = CliRunner().invoke(app, words)
            assert result.exit_code == 0, (words, result.exception)
        shutil.copy(read_footage(tmp_path / "roads/prepared.csv").paths[0], "frame.jpg")
        exec(example("docs/road.md", "python"), {})
    assert re.fullmatch("(True|False)\n", capsys.readouterr().out)
    assert Reference.load(tmp_path / "road.ref").contents.encoder.size == (32, 32)


def test_the_export_is_an_encoder(exported):
    prepared = prepare_graph(EncoderOptions(encoder=str(exported)))
    assert [tap.channels for tap in prepared.taps] == [8, 8, 16]
    assert (prepared.size, prepared.scaling) == ((32, 32), "raw")


def test_mistakes_are_named(folder, models, exported, tmp_path):
    rows = rows_of(folder)
    (noted := tmp_path / "noted.csv").write_text("site,time,label,score,notes\n")
    (tmp_path / "unfinished").mkdir()
    config = shutil.copytree(folder / "backbone", tmp_path / "unfit") / "config.json"
    config.write_text(config.read_text().replace('"embedding_size": 8', '"embedding_size": 4'))
    own, new = ("train", folder / "prepared.csv", "--out"), tmp_path / "new"
    write_table(raw := folder / "raw.csv", [row[:4] for row in rows])
    write_table(dry := folder / "dry.csv", [row for row in rows if row[3:] != ["wet", "validation"]])
    for arguments, message in [
        (("train", raw, "--out", tmp_path), "has no splits"),
        (("train", dry, "--out", tmp_path), "validation split has no frame labelled wet"),
        ((*own, tmp_path), "not an empty folder"),
        ((*own, new, "--backbone", tmp_path), "Cannot read the ResNet"),
        ((*own, new, "--backbone", config.parent), "do not fit its config.json"),
        (("predict", dry, raw), "dry.csv: ONNX Runtime cannot load"),
        (("predict", exported, raw, "--scores", noted), "would be overwritten"),
        (("predict", exported, raw), "Give --sites"),
        (("predict", models / "best.safetensors", raw), "Export it first"),
        (("predict", exported, raw, "--scores", raw), "would be overwritten"),
    ]:
        assert message in str(road(*arguments).exception)
