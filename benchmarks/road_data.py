"""The figures of docs/road-data.md. Usage: python -m benchmarks.road_data DATA"""

import io
import sys
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from benchmarks.common import print_table
from driftsight.features.decoding import decode
from driftsight.features.tables import read_table, write_table
from driftsight.models.road.manifest import read_footage
from driftsight.models.road.overlays import without_overlays
from driftsight.models.road.pictures import road_picture
from driftsight.models.road.preparation.prepared import prepare_manifest
from driftsight.monitor.results import Progress
from driftsight.settings import EncoderOptions
from driftsight.synthetic.roads.folder import write_footage
from driftsight.synthetic.roads.sites import plan_sites

SEED, FULL_HD, QUARTER = 701, (1920, 1080), (480, 270)
# The simulator's captions lie in this many rows at the top or the bottom, with the fill's margin.
CAPTION_ROWS = 14


def timed(function, inputs):
    """The results, and the milliseconds of CPU for each."""
    start = time.process_time()
    return [function(each) for each in inputs], 1000 * (time.process_time() - start) / len(inputs)


def suggestions(folder):
    files = [folder / name for name in ("frames.csv", "sites.csv", "prepared.csv")]
    prepare_manifest(*files, {}, 0, 220, EncoderOptions(precision="int8", threads=1), Progress())
    truth = {row["path"]: row["label"] for row in read_table(folder / "truth.csv", ["path"]).rows.values()}
    kept = read_table(files[2], ["path"]).rows.values()
    glaring = [path for path, label in truth.items() if label == "over-exposed"]
    print(f"Kept {sum(truth[row['path']] == 'over-exposed' for row in kept)} of {len(glaring)} over-exposed")
    suggested = [row for row in kept if row["suggested_label"]]
    rows = []
    for name, seen in (("In train", True), ("Unseen", False)):
        part = [row for row in suggested if (row["split"] == "train") == seen]
        given, true = np.array([(row["suggested_label"], truth[row["path"]]) for row in part]).T
        shares = (given == true, true == "dry", given[true == "wet"] == "wet", true[given == "wet"] == "wet")
        rows.append([name, len(part), *(f"{each.mean():.0%}" for each in shares)])
    print_table(["Sites", "Frames", "Agree", "Always dry would", "Wet found", "Wet right"], rows)


def simulated_overlays(folder):
    frames = [decode(path, (160, 120)) for path in read_footage(folder / "prepared.csv").paths[::4]]
    cleaned, cost = timed(without_overlays, frames)
    changed = np.array([(a != b).any(axis=(1, 2)) for a, b in zip(frames, cleaned, strict=True)])
    found, beyond = changed.any(axis=1).mean(), changed[:, CAPTION_ROWS:-CAPTION_ROWS].any(axis=1).mean()
    print(f"{len(frames)} frames: {found:.1%} filled, {beyond:.1%} beyond the captions, {cost:.2f} ms\n")


def full_hd_overlays(webcam):
    noons = sorted(webcam.glob("images/*120000.jpg"))[::8]
    backgrounds, rows = [Image.open(path).resize(FULL_HD) for path in noons], []
    truths = [decode(written(each, "", "white", 24), QUARTER).astype(int) for each in backgrounds]
    for height in (16, 24, 40, 64, 96):
        jpegs = [
            written(each, "2024-03-07 14:25:31", ink, height)
            for ink in ("white", "black")
            for each in backgrounds
        ]
        plain, plain_cost = timed(lambda jpeg: decode(jpeg, QUARTER), jpegs)
        clean, cost = timed(lambda jpeg: road_picture(jpeg, QUARTER), jpegs)
        before, after = ((np.abs(np.array(each) - truths * 2) > 30).sum() for each in (plain, clean))
        rows.append([height, len(jpegs), f"{1 - after / before:.0%}", f"{plain_cost:.1f}", f"{cost:.1f}"])
    print_table(["Font, px", "Frames", "Text removed", "Decoding, ms", "With removal, ms"], rows)


def written(background, text, ink, height):
    image = background.copy()
    for place in ((40, 30), (700, 950)):
        ImageDraw.Draw(image).text(place, text, ink, ImageFont.load_default(height))
    image.save(jpeg := io.BytesIO(), "JPEG", quality=85)
    return jpeg.getvalue()


def long_manifest(folder):
    write_table(folder / "one.csv", [("site", "lat", "lon", "tz"), ("gate", 35, 139, "Asia/Tokyo")])
    moments = [datetime(2020, 1, 1, tzinfo=UTC) + timedelta(minutes=step) for step in range(400_000)]
    for spelling in ("%Y-%m-%d %H:%M", "%d.%m.%Y %H:%M"):
        rows = ((f"{at}.jpg", "gate", each.strftime(spelling), "dry") for at, each in enumerate(moments))
        write_table(folder / "long.csv", [("path", "site", "time", "label"), *rows])
        _, cost = timed(lambda path: read_footage(path, folder / "one.csv"), [folder / "long.csv"])
        print(f"400,000 rows as {spelling}: {cost / 1000:.1f} s")


if __name__ == "__main__":
    with TemporaryDirectory() as name:
        list(write_footage(folder := Path(name), plan_sites(12, 8, 0.4, SEED)))
        suggestions(folder)
        simulated_overlays(folder)
        full_hd_overlays(Path(sys.argv[1]) / "webcam")
        long_manifest(folder)
