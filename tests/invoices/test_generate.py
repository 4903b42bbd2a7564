import csv
from collections import Counter

import numpy as np
import pytest
from PIL import Image

from driftsight.features.sources import open_source
from driftsight.synthetic.invoices import CLASSES, invoice
from driftsight.synthetic.invoices.folder import DriftRange, plan
from tests.support import run
from tests.test_manual import example


def generate(out, *flags):
    return run("documents", "generate", "--out", out, *flags)


def manifest(folder):
    return list(csv.DictReader((folder / "manifest.csv").read_text().splitlines()))


def test_the_folder_holds_the_pages_and_their_masks(tmp_path):
    result = generate(tmp_path, "--count", 4, "--seed", 2, "--drift", "Colour:0.2-1", "--share", 0.5)
    assert "Wrote 4 invoices, 2 drifted" in result.stdout
    assert tuple((tmp_path / "classes.txt").read_text().split()) == CLASSES
    assert len(open_source(tmp_path / "manifest.csv").frames) == 4
    orders = plan(4, 2, [DriftRange("colour", (0.2, 1))], 0.5)
    for row, (name, seed, drift) in zip(manifest(tmp_path), orders, strict=True):
        page = invoice(seed, drift)
        assert row["template"] == page.template
        assert (row["drift"], float(row["strength"])) == (
            ("colour", drift.strength) if drift else ("none", 0)
        )
        assert np.abs(np.asarray(Image.open(tmp_path / row["path"]), int) - np.asarray(page.image)).mean() < 4
        assert np.array_equal(Image.open(tmp_path / "masks" / f"{name}.png"), page.mask)
        assert np.array_equal(Image.open(tmp_path / "text" / f"{name}.png"), page.text)


def test_users_templates_can_stand_alone(tmp_path):
    (tmp_path / "Mine.YML").write_text(example("docs/invoices.md", "yaml"))
    generate(tmp_path / "out", "--count", 3, "--templates", tmp_path, "--no-built-in")
    assert [row["template"] for row in manifest(tmp_path / "out")] == ["Mine"] * 3


def test_drifts_are_mixed_evenly_through_the_folder():
    orders = list(plan(200, 0, [DriftRange.parse("blur:0.2-0.6"), DriftRange.parse("logo")], 0.3))
    for start in range(0, 200, 20):
        kinds = Counter(order.drift and order.drift.kind for order in orders[start : start + 20])
        assert kinds == {None: 14, "blur": 3, "logo": 3}
    strengths = [order.drift.strength for order in orders if order.drift and order.drift.kind == "blur"]
    assert 0.2 <= min(strengths) < 0.3 < 0.5 < max(strengths) <= 0.6


def test_seeds_share_no_page_and_no_name():
    names, seeds, _ = zip(*(order for seed in range(3) for order in plan(2000, seed, [], 1)), strict=True)
    assert len(set(names)) == len(set(seeds)) == 6000


def test_a_folder_in_use_is_left_alone(tmp_path):
    (tmp_path / "classes.txt").write_text("mine")
    result = generate(tmp_path)
    assert (result.returncode, "not an empty folder" in result.stderr) == (1, True)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--drift", "blur:50"], "between 0 and 1"),
        (["--share", "0.5"], "needs a --drift"),
        (["--templates", "absent"], "absent: No such file"),
    ],
)
def test_bad_flags_write_nothing(tmp_path, flags, message):
    result = generate(tmp_path / "out", *flags)
    assert (result.returncode, message in result.stderr) == (1, True)
    assert not (tmp_path / "out").exists()
