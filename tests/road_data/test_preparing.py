import csv
from dataclasses import replace
from datetime import UTC, datetime

import numpy as np
import pytest
from PIL import Image

from benchmarks.webcam_manifest import write_webcam_manifest
from driftsight.errors import DriftsightError
from driftsight.models.road.footage import UNLABELLED, WET, Footage
from driftsight.models.road.manifest import read_footage
from driftsight.models.road.preparation.prepared import prepare_manifest
from driftsight.models.road.preparation.screening import at_night
from driftsight.models.road.preparation.suggesting import suggest
from driftsight.models.road.sites import Site, read_sites
from driftsight.monitor.results import Progress
from tests.road_data.support import calendar
from tests.support import data, run

SITES = "site,latitude,longitude,timezone\ngate,49.3,-123.1,America/Vancouver\n"
LEVELS = {"dry": 150, "wet": 70, "glare": 250}


@pytest.fixture
def folder(tmp_path):
    """Ten days, each wet until noon, of which the last two have no labels; then a day of faults."""
    rows = [
        (f"{day:02} {hour:02}:00", look := "wet" if hour < 12 else "dry", look * (day <= 8))
        for day in range(1, 11)
        for hour in range(8, 18)
    ]
    rows += [("11 01:00", "dry", "dry"), ("11 09:00", "glare", ""), ("11 10:00", "gone", "")]
    rows += [("11 11:00", "dry", "Offline"), ("11 12:00", "dry", "dark")]
    rng, lines = np.random.default_rng(0), ["path,site,time,label,look"]
    for number, (time, look, label) in enumerate(rows):
        if look in LEVELS:
            pixels = LEVELS[look] + rng.integers(5, size=(24, 32, 3), dtype=np.uint8)
            Image.fromarray(pixels).save(tmp_path / f"{number}.png")
        lines.append(f"{number}.png,gate,2024-06-{time},{label},{look}")
    (tmp_path / "frames.csv").write_text("\n".join(lines))
    (tmp_path / "sites.csv").write_text(SITES)
    return tmp_path


def prepare(folder):
    files = (folder / name for name in ("frames.csv", "sites.csv", "prepared.csv"))
    return prepare_manifest(*files, {}, 0, 220, None, Progress())


def test_the_command_drops_splits_and_suggests_and_changes_nothing(folder, model):
    before = {path: path.read_bytes() for path in folder.iterdir()}
    flags = ("--sites", "sites.csv", "--out", "out/prepared.csv", "--suggest", "--precision", "float32")
    done = run("road", "prepare", "frames.csv", *flags, "--encoder", model, cwd=folder)
    assert "Kept 100 of 105" in done.stdout, done.stderr
    for reason in ("at night", "over-exposed", "missing or unreadable", "labelled offline", "labelled dark"):
        assert f"1 {reason}" in done.stdout
    assert "102.png: No such file" in done.stderr
    assert before == {path: path.read_bytes() for path in before}

    rows = list(csv.DictReader((folder / "out/prepared.csv").read_text().splitlines()))
    assert (rows[0]["path"], rows[0]["time"]) == ("../0.png", "2024-06-01T08:00:00-07:00")
    suggested = [(row["label"], row["suggested_label"], row["suggested_by"]) for row in rows]
    looks = [row["look"] for row in rows]
    assert suggested == [(look, "", "") for look in looks[:80]] + [("", look, "model") for look in looks[80:]]
    footage = read_footage(folder / "out/prepared.csv")
    assert set(zip(footage.labels[80:], footage.splits[80:], strict=True)) == {(UNLABELLED, "train")}

    # Days, labelled days, frames, labelled frames, wet share and events.
    days = sum(row["split"] == "test" for row in rows) // 10
    assert f"test 1 {days} {days} {days}0 {days}0 40% {days}" in " ".join(done.stdout.split())


def test_the_manifest_is_never_the_output(folder):
    done = run("road", "prepare", "frames.csv", "--sites", "sites.csv", "--out", "frames.csv", cwd=folder)
    assert "would be overwritten" in done.stderr


def test_no_label_is_overwritten(folder):
    prepare(folder)
    prepare(folder)
    labelled_by_hand = (out := folder / "prepared.csv").read_text().replace(",,train", ",wet,train", 1)
    for text, message in [
        (labelled_by_hand, "line 82 has a label that is not in"),
        ((folder / "frames.csv").read_text(), "is no prepared manifest"),
    ]:
        out.write_text(text)
        with pytest.raises(DriftsightError, match=message):
            prepare(folder)
        assert out.read_text() == text


def test_a_file_that_is_listed_twice_is_refused(folder):
    with (folder / "frames.csv").open("a") as file:
        file.write(f"\n../{folder.name}/0.png,gate,2024-07-01 12:00")
    with pytest.raises(DriftsightError, match="lines 2 and 107 list the same file"):
        prepare(folder)


def test_a_longitude_without_its_sign_is_questioned(folder, caplog):
    (folder / "sites.csv").write_text(SITES.replace("-123", "123"))
    prepare(folder)
    assert "west and south are negative" in caplog.text


@pytest.mark.parametrize(
    ("place", "utc", "night"),
    [
        # At Greenwich, the midsummer sun rises at 03:43 UTC and sets at 20:21.
        ((51.48, 0), "06-21 03:33", True),
        ((51.48, 0), "06-21 03:53", False),
        ((51.48, 0), "06-21 20:11", False),
        ((51.48, 0), "06-21 20:31", True),
        ((-33.9, 151.2), "06-21 02:00", False),
        ((-33.9, 151.2), "06-21 12:00", True),
        ((69.6, 19), "06-21 22:45", False),
        ((69.6, 19), "12-21 10:45", True),
    ],
)
def test_night_is_from_sunset_to_sunrise(place, utc, night):
    time = datetime.fromisoformat(f"2024-{utc}Z").timestamp()
    footage = Footage(*(np.array([cell]) for cell in (None, "gate", time, 0, UNLABELLED, "")))
    assert at_night(footage, {"gate": Site(*place, UTC)}).tolist() == [night]


def test_suggestions_are_smoothed_and_ignore_the_labels_of_other_splits():
    rng = np.random.default_rng(0)
    footage, _ = calendar(rng, 1, 100, labelled=1)
    footage = replace(footage, splits=np.repeat(["train", "test"], 350))
    truth = np.repeat(rng.random(100) < 0.4, 7)
    features = np.outer(truth, np.ones(8)) + rng.normal(0, 0.1, (700, 8))
    features[353::7] = 1 - features[353::7]
    footage.labels[:] = np.r_[truth[:350], ~truth[350:]] * WET
    wet, votes = suggest(footage, features)
    assert wet.tolist() == truth.tolist()
    assert ((votes > 0.5) != truth).sum() == 50


def test_the_webcam_keeps_daylight_saving(tmp_path):
    manifest, sites = write_webcam_manifest(data("webcam"), tmp_path)
    footage = read_footage(manifest, sites)
    assert np.bincount(footage.labels + 1).tolist() == [1626, 863, 400]
    change = footage[np.abs(footage.times - datetime(2016, 11, 6, tzinfo=UTC).timestamp()) < 5 * 86400]
    black = np.array([np.mean(Image.open(path)) < 30 for path in change.paths])
    assert at_night(change, read_sites(sites))[black].all()
    assert black.sum() > 15
