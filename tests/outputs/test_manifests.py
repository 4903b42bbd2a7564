"""A manifest's column `output`, from the file to the terminal."""

import json

import numpy as np
import pytest

from driftsight import DriftsightError, Monitor, fit
from driftsight.features.sources import open_source
from driftsight.monitor.results import to_json
from tests.outputs.support import WINDOW, frames_of, usual_frames
from tests.support import run


def write_manifest(folder, frames):
    folder.mkdir()
    for frame in frames:
        np.save(folder / f"{frame.id}.npy", frame.content)
        np.save(folder / f"{frame.id}-out.npy", frame.output[None])
    (folder / "all.csv").write_text("path,output\n" + "".join(f"{f.id}.npy,{f.id}-out.npy\n" for f in frames))
    return folder / "all.csv"


def test_fit_scan_and_score(tmp_path):
    healthy, today = usual_frames(300, 0), frames_of([0, 1, 2, 0, 1] * 10 + [3] * WINDOW, 1)
    path, reference = write_manifest(tmp_path / "today", today), tmp_path / "a.ref"
    flags = ["--out", reference, "--window", WINDOW, "--output-score", "energy"]
    fitted = run("fit", write_manifest(tmp_path / "healthy", healthy), *flags)
    assert "300 frames have logits in rows of 4. energy above" in fitted.stdout

    lines = run("scan", path, "--reference", reference, "--json").stdout.splitlines()
    expected = Monitor(fit(healthy, window=WINDOW, output_score="energy")).scan(today)
    found = [json.loads(line)["predictions"] for line in lines]
    assert found == [json.loads(to_json(window))["predictions"] for window in expected]
    assert found[1]["moved"][0] == {"class_number": 3, "usual": 0, "now": 1}

    (path.parent / "7-out.npy").write_text("text")
    scanned = run("scan", path, "--reference", reference)
    assert "the predicted classes drifted in 1 of 2 windows, most in window 1" in scanned.stdout
    assert "class 3 from 0.0% to 100.0%" in scanned.stdout
    assert "Ignored the model's output for 1 frame. For '7.npy'" in scanned.stderr
    assert " of 99 (" in run("score", path, "--reference", reference).stdout


def test_cells(tmp_path):
    cells = ["3", "3.0", "3,00", "", "out\\a.NPY", "1.000", "-1", "cat"]
    (tmp_path / "a.csv").write_text("path;Output\n" + "".join(f"a.jpg;{cell}\n" for cell in cells))
    outputs = [frame.output for frame in open_source(tmp_path / "a.csv").frames]
    assert outputs == [3, 3, 3, None, tmp_path / "out" / "a.NPY", "1.000", "-1", "cat"]
    (tmp_path / "a.csv").write_text("path,output,output\na.jpg,1,2\n")
    with pytest.raises(DriftsightError, match="two columns named 'output'"):
        open_source(tmp_path / "a.csv")


def test_a_column_of_other_things_stops_no_fit_and_is_named(tmp_path, caplog):
    path = write_manifest(tmp_path / "healthy", usual_frames(100, 2))
    path.write_text(path.read_text().replace("-out.npy", " cats"))
    assert fit(path, window=WINDOW).contents.outputs is None
    assert "'0 cats' is neither a class number nor a .npy file" in caplog.text
