import csv
from collections import defaultdict
from datetime import datetime
from zoneinfo import ZoneInfo

import numpy as np
import pytest
from PIL import Image

from driftsight.features.sun import sun_position
from driftsight.models.road.manifest import read_footage
from driftsight.synthetic.roads.folder import write_footage
from driftsight.synthetic.roads.recording import FAULTS, Recording
from driftsight.synthetic.roads.sites import plan_sites
from tests.support import run


def table(path):
    return list(csv.DictReader(path.read_text().splitlines()))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    out = tmp_path_factory.mktemp("roads") / "new"
    result = run("road", "simulate", "--out", out, "--sites", 2, "--days", 2, "--labelled", 0.5, "--seed", 3)
    assert f"Wrote {len(list(out.rglob('*.jpg')))} frames" in result.stdout, result.stderr
    return out


def test_the_manifest_is_the_truth_less_the_labels_of_whole_days(folder):
    labelled = defaultdict(set)
    for frame, truth in zip(table(folder / "frames.csv"), table(folder / "truth.csv"), strict=True):
        assert truth["label"]
        assert frame in (truth, truth | {"label": ""})
        labelled[frame["site"], frame["time"][:10]].add(bool(frame["label"]))
    assert sorted((site, *kinds) for (site, _), kinds in labelled.items()) == [
        (site, kind) for site in ("site-01", "site-02") for kind in (False, True)
    ]
    footage = read_footage(folder / "frames.csv", folder / "sites.csv")
    assert set(footage.paths) == set(folder.rglob("*.jpg"))


def test_times_and_darkness_agree_with_the_table_of_sites(folder):
    sites = {site["site"]: site for site in table(folder / "sites.csv")}
    for frame in table(folder / "truth.csv"):
        site, time = sites[frame["site"]], datetime.fromisoformat(frame["time"])
        assert time.utcoffset() == time.astimezone(ZoneInfo(site["timezone"])).utcoffset()
        elevation, _ = sun_position(float(site["latitude"]), float(site["longitude"]), time.timestamp())
        assert (frame["label"] == "dark") == (elevation < -3)
        with Image.open(folder / frame["path"]) as image:
            assert image.size == (160, 120)
            assert elevation > -7 or np.median(image) < 50


def test_a_seed_fixes_each_site_however_many_there_are(folder, tmp_path):
    list(write_footage(tmp_path, plan_sites(1, 2, 0, seed=3)))
    again = table(tmp_path / "truth.csv")
    assert again == [frame for frame in table(folder / "truth.csv") if frame["site"] == "site-01"]
    assert all((tmp_path / row["path"]).read_bytes() == (folder / row["path"]).read_bytes() for row in again)
    assert not {site.seed for site in plan_sites(9, 1, 0, 3)} & {site.seed for site in plan_sites(9, 1, 0, 4)}


def test_faults_look_as_they_are_labelled(monkeypatch):
    for fault in FAULTS:
        monkeypatch.setitem(FAULTS, fault, (1, 8))
    (site,) = plan_sites(1, 2, 0, seed=0)
    recording, pictures = Recording(site), defaultdict(list)
    for day in site.days:
        for shot in recording.day(day):
            pictures[shot.label].append(np.asarray(shot.image))
    assert min(map(np.mean, pictures["over-exposed"])) > 220 > 170 > max(map(np.mean, pictures["dry"]))
    assert len(pictures["offline"]) > len({still.tobytes() for still in pictures["offline"]}) == 1


@pytest.mark.parametrize(
    ("flags", "message"), [((), "is not an empty folder"), (("--labelled", "nan"), "between 0 and 1")]
)
def test_a_refusal_changes_nothing(tmp_path, flags, message):
    (tmp_path / "frames.csv").write_text("mine")
    result = run("road", "simulate", "--out", tmp_path, *flags)
    assert result.returncode
    assert message in result.stderr
    assert [file.read_text() for file in tmp_path.iterdir()] == ["mine"]
