"""The Vancouver webcam as a road site. Usage: python -m benchmarks.webcam_manifest DATA FOLDER"""

import sys
from pathlib import Path

from driftsight.features.tables import read_table, write_table

# Its clock follows daylight saving: dawn and dusk both come an hour earlier from 6 November 2016.
SITE = {"site": "vancouver", "latitude": 49.28, "longitude": -123.13, "timezone": "America/Vancouver"}


def write_webcam_manifest(webcam, folder):
    """Returns the paths of the manifest and of the sites file."""
    rows = [
        ((webcam / row["path"]).resolve(), SITE["site"], row["time"], label_of(row["weather"]))
        for row in read_table(webcam / "frames.csv", ("path", "time", "weather")).rows.values()
    ]
    write_table(manifest := folder / "frames.csv", [("path", "site", "time", "label"), *rows])
    write_table(sites := folder / "sites.csv", [SITE.keys(), SITE.values()])
    return manifest, sites


def label_of(weather):
    if not weather:
        return ""
    return "wet" if "Rain" in weather or "Drizzle" in weather else "dry"


if __name__ == "__main__":
    print(*write_webcam_manifest(Path(sys.argv[1]) / "webcam", Path(sys.argv[2])), sep="\n")
