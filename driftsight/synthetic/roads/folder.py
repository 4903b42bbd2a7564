"""Writes simulated footage as a user would hold it: pictures, a manifest and a table of sites."""

import csv
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from driftsight.files import check_new_folder
from driftsight.synthetic.roads.recording import Recording
from driftsight.synthetic.roads.sites import Site

FRAMES, TRUTH, SITES = "frames.csv", "truth.csv", "sites.csv"


def write_footage(folder: Path, sites: Sequence[Site]) -> Iterator[list[str]]:
    """Yields each camera-day's true labels once it is written. The manifests list only whole days."""
    check_new_folder(folder)
    folder.mkdir(parents=True, exist_ok=True)
    places = [(site.name, site.latitude, site.longitude, site.zone.key) for site in sites]
    _append(folder / SITES, [("site", "latitude", "longitude", "timezone"), *places])
    for manifest in (FRAMES, TRUTH):
        _append(folder / manifest, [("path", "site", "time", "label")])
    for site in sites:
        (folder / "images" / site.name).mkdir(parents=True)
        recording = Recording(site)
        for day in site.days:
            rows = []
            for shot in recording.day(day):
                path = f"images/{site.name}/{shot.time:%Y%m%d-%H%M}.jpg"
                shot.image.save(folder / path, quality=85)
                rows.append((path, site.name, shot.time.isoformat(), shot.label))
            _append(folder / TRUTH, rows)
            _append(folder / FRAMES, rows if day in site.labelled_days else [(*row[:-1], "") for row in rows])
            yield [row[-1] for row in rows]


def _append(path: Path, rows: Iterable[Sequence[object]]) -> None:
    with path.open("a", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows(rows)
