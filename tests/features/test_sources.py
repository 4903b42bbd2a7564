from datetime import UTC, datetime

import numpy as np
import pytest

from driftsight import DriftsightError
from driftsight.features.cpus import available_cpus
from driftsight.features.sources import open_source
from driftsight.features.times import parse_times

CLEAN = "path,stream,time\nday/a.jpg,Süd,2026-03-01 08:00:00\nb.jpg,007,2026-03-14 17:30:00\n"
TIMES = [
    datetime(2026, 3, 1, 8, tzinfo=UTC).timestamp(),
    datetime(2026, 3, 14, 17, 30, tzinfo=UTC).timestamp(),
]


def manifest(folder, text, encoding="utf-8"):
    (folder / "frames.CSV").write_bytes(text.encode(encoding))
    return open_source(folder / "frames.CSV")


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "sep=;\n" + CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , "),
        CLEAN.replace("path,stream,time", '"Path", "STREAM", "Time"'),
        "Gate cameras, March,\n,,\n" + CLEAN.replace("\nb", "\n,,\n\nb") + ",,\n",
        "".join(f",{line},,\n" for line in CLEAN.splitlines()),
        CLEAN.replace("\nb", "\npath,stream,time\nb"),
        CLEAN.replace("day/", "day\\"),
    ],
)
def test_a_manifest_reads_alike_however_it_was_saved(tmp_path, text):
    found = [(frame.content, frame.stream, frame.time) for frame in manifest(tmp_path, text).frames]
    assert found == [(tmp_path / "day/a.jpg", "Süd", TIMES[0]), (tmp_path / "b.jpg", "007", TIMES[1])]


@pytest.mark.parametrize(
    ("text", "encoding", "message"),
    [
        ("file,stream\na.jpg,x\n", "utf-8", "no column is named 'path'"),
        ("path,Path\na.jpg,b.jpg\n", "utf-8", "two columns named 'path'"),
        ("path,stream\na,1.jpg,x\n", "utf-8", "line 2 has more cells"),
        ('path,note\na.jpg,"open\nb.jpg,x\n', "utf-8", "quote"),
        ("path,time\na.jpg,0001-01-01T00:00+01:00\n", "utf-8", "between 1970"),
        ("path\n", "utf-8", "no frames"),
        (CLEAN, "cp1252", "not UTF-8"),
        (CLEAN, "utf-16", "not UTF-8"),
    ],
)
def test_an_unclear_manifest_names_the_cause(tmp_path, text, encoding, message):
    with pytest.raises(DriftsightError, match=message):
        manifest(tmp_path, text, encoding)


@pytest.mark.parametrize(
    "cells",
    [
        ["2026-03-01T08:00:00Z", "2026-03-14T18:30+01:00"],
        ["01/03/2026 08:00", "14/03/2026 17:30"],
        ["3/1/26 8:00 AM", "3/14/26 5:30 PM"],
        ["01.03.2026 08:00", "14.03.2026 17:30"],
        ["2026/03/01 08:00", "2026/3/14 17:30 UTC"],
        ["1-Mar-26 08:00", "March 14, 2026 17:30"],
        ["20260301080000", "20260314173000"],
        [f"{time:.0f}" for time in TIMES],
        [f"{time * 1000:.0f}" for time in TIMES],
    ],
)
def test_spellings_of_a_time(cells):
    assert list(parse_times(dict(enumerate(cells))).values()) == TIMES


@pytest.mark.parametrize(
    "cells",
    [
        ["01/03/2026"],
        ["13/03/2026", "03/14/2026"],
        ["46082.33"],
        ["08:00"],
        ["soon"],
        ["1.77E+12"],
        ["1 Mar 2026 8:00 CST"],
    ],
)
def test_an_unclear_time_is_never_guessed(cells):
    with pytest.raises(DriftsightError, match=f"line 0.*{cells[0][:4]}"):
        parse_times(dict(enumerate(cells)))


@pytest.mark.parametrize("text", ["path,Site\na.png,pass", "path,site,stream\na.png,Alps,pass"])
def test_a_site_is_the_stream_unless_one_is_named(tmp_path, text):
    (tmp_path / "frames.csv").write_text(text)
    assert open_source(tmp_path / "frames.csv").frames[0].stream == "pass"


def test_frames_are_put_in_time_order_only_if_all_have_one(tmp_path):
    rows = "path,time\nlate,2026-01-02\nearly,2026-01-01\n"
    assert [frame.id for frame in manifest(tmp_path, rows).in_time_order()] == ["early", "late"]
    assert [frame.id for frame in manifest(tmp_path, rows + "x,\n").in_time_order()] == ["late", "early", "x"]


def test_masks_beside_images_are_no_frames(tmp_path):
    frames = ["faces/masks/a.png", "faces/text/a.png", "pages/images/a.png"]
    for name in (*frames, "pages/Masks/a.png", "pages/text/a.png"):
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).touch()
    assert [frame.content for frame in open_source(tmp_path).frames] == [tmp_path / name for name in frames]


def test_a_folder_is_read_in_name_order_without_its_clutter(tmp_path):
    for name in [
        "b/2.PNG",
        "b/1.jpeg",
        "a.HEIC",
        "c.jpg",
        "notes.txt",
        "._c.jpg",
        ".cache/x.jpg",
        "__MACOSX/c.jpg",
    ]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "b/loop").symlink_to(tmp_path)
    names = [str(frame.content.relative_to(tmp_path)) for frame in open_source(tmp_path).frames]
    assert names == ["a.HEIC", "b/1.jpeg", "b/2.PNG", "c.jpg"]


@pytest.mark.parametrize("array", [np.zeros(5), np.zeros((5, 4, 3)), np.array([["a"]]), np.array([[{}]])])
def test_an_array_that_is_not_embeddings_is_refused(tmp_path, array):
    np.save(tmp_path / "x.npy", array)
    with pytest.raises(DriftsightError, match=r"x\.npy"):
        open_source(tmp_path / "x.npy")


@pytest.mark.parametrize(
    ("membership", "files", "expected"),
    [
        ("0::/", {"cpu.max": "200000 100000"}, 2),
        ("0::/", {"cpu.max": "max 100000"}, 64),
        ("0::/pod/app", {"pod/cpu.max": "50000 100000", "pod/app/cpu.max": "max 100000"}, 1),
        (
            "3:cpu,cpuacct:/docker/1",
            {"cpu/cpu.cfs_quota_us": "250000\n", "cpu/cpu.cfs_period_us": "100000\n"},
            3,
        ),
        ("3:cpu:/", {"cpu/cpu.cfs_quota_us": "-1\n", "cpu/cpu.cfs_period_us": "100000\n"}, 64),
    ],
)
def test_threads_follow_the_quota_on_a_64_core_host(tmp_path, monkeypatch, membership, files, expected):
    monkeypatch.setattr("os.sched_getaffinity", lambda _: set(range(64)), raising=False)
    for name, text in {"membership": membership, **files}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert available_cpus(tmp_path, tmp_path / "membership") == expected
