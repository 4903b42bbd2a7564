"""Which frames show no road that can be judged, and why."""

from collections import Counter
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from driftsight.errors import BadFrameError
from driftsight.features.cpus import available_cpus
from driftsight.features.decoding import decode
from driftsight.features.sun import sun_position
from driftsight.models.road.footage import UNLABELLED, Footage
from driftsight.models.road.labels import UNUSABLE_LABELS
from driftsight.models.road.manifest import Manifest
from driftsight.models.road.sites import Site
from driftsight.models.road.timeline import Flags
from driftsight.monitor.extraction import BATCH
from driftsight.monitor.results import Progress

THUMBNAIL = (16, 12)
NAMED_FILES = 5
# Of a site's dry and wet frames. People can label some at dusk, but not this many.
SUSPECT_NIGHT_SHARE = 0.25


def reasons_to_drop(
    manifest: Manifest, sites: Mapping[str, Site], brightest: float, progress: Progress
) -> NDArray[np.object_]:
    """For each frame, the first reason that holds, or nothing. Files are only read if no other does."""
    footage = manifest.footage
    reasons = np.full(len(footage), "", object)
    for label in UNUSABLE_LABELS:
        reasons[manifest.label_names == label] = f"labelled {label}"
    reasons[night := at_night(footage, sites)] = "at night"
    _question_places(footage, night, progress)
    reasons[reasons == ""] = _faults(footage.paths[reasons == ""].tolist(), brightest, progress)
    return reasons


def at_night(footage: Footage, sites: Mapping[str, Site]) -> Flags:
    places = (sites[name] for name in footage.sites.tolist())
    moments = zip(places, footage.times.tolist(), strict=True)
    return np.array([sun_position(site.latitude, site.longitude, time)[0] < 0 for site, time in moments])


def _question_places(footage: Footage, night: Flags, progress: Progress) -> None:
    labelled = footage.labels != UNLABELLED
    totals = Counter(footage.sites[labelled].tolist())
    for site, count in Counter(footage.sites[labelled & night].tolist()).items():
        if count > SUSPECT_NIGHT_SHARE * totals[site]:
            progress.note(
                f"{site}: {count:,} of {totals[site]:,} dry or wet frames fall at night. If they were taken "
                "by day, check the site's time zone, and that west and south are negative."
            )


def _faults(paths: list[Path], brightest: float, progress: Progress) -> list[str]:
    progress.begin("Reading frames", len(paths))
    faults, bad_files = [], 0
    with ThreadPoolExecutor(available_cpus()) as workers:
        for start in range(0, len(paths), BATCH):
            batch = paths[start : start + BATCH]
            for path, level in zip(batch, workers.map(_mean_level, batch), strict=True):
                if isinstance(level, BadFrameError):
                    faults.append("missing or unreadable")
                    if (bad_files := bad_files + 1) <= NAMED_FILES:
                        progress.note(f"Cannot read {path}: {level}")
                else:
                    faults.append("over-exposed" if level > brightest else "")
            progress.advance(len(batch))
    return faults


def _mean_level(path: Path) -> float | BadFrameError:
    try:
        return float(decode(path, THUMBNAIL).mean())
    except BadFrameError as error:
        return error
