"""Which frames show no road that can be judged, and why."""

from collections import Counter
from collections.abc import Mapping
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from driftsight.errors import BadFrameError
from driftsight.features.decoding import decode
from driftsight.features.sun import sun_position
from driftsight.models.in_threads import in_threads
from driftsight.models.road.footage import UNLABELLED, Footage
from driftsight.models.road.labels import UNUSABLE_LABELS
from driftsight.models.road.manifest import Manifest
from driftsight.models.road.sites import Site
from driftsight.models.road.timeline import Flags
from driftsight.monitor.results import Progress

UNREADABLE, OVER_EXPOSED = "missing or unreadable", "over-exposed"
THUMBNAIL = (16, 12)
NAMED_FILES = 5
# Of a site's dry and wet frames. People can label some at dusk, but not this many.
SUSPECT_NIGHT_SHARE = 0.25


def reasons_to_drop(
    manifest: Manifest, sites: Mapping[str, Site], brightest: float, progress: Progress
) -> NDArray[np.object_]:
    """For each frame, the first reason that holds, or nothing. Files are only read if no other does."""
    reasons = evident_reasons(manifest, sites, progress)
    reasons[reasons == ""] = _faults(manifest.footage.paths[reasons == ""].tolist(), brightest, progress)
    return reasons


def evident_reasons(
    manifest: Manifest, sites: Mapping[str, Site] | None, progress: Progress
) -> NDArray[np.object_]:
    """Those for which no file is read: the label and, where the sites are known, the night."""
    footage = manifest.footage
    reasons = np.full(len(footage), "", object)
    for label in UNUSABLE_LABELS:
        reasons[manifest.label_names == label] = f"labelled {label}"
    if sites:
        reasons[night := at_night(footage, sites)] = "at night"
        _question_places(footage, night, progress)
    return reasons


def spell_reasons(reasons: NDArray[np.object_]) -> str:
    """
    >>> spell_reasons(np.array(["", "over-exposed", "at night", "at night"], object))
    '2 at night, 1 over-exposed'
    """
    return ", ".join(f"{count:,} {reason}" for reason, count in Counter(reasons).most_common() if reason)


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
    faults, bad_files = [], 0
    for path, level in zip(paths, in_threads(_mean_level, paths, "Reading frames", progress), strict=True):
        if isinstance(level, BadFrameError):
            faults.append(UNREADABLE)
            if (bad_files := bad_files + 1) <= NAMED_FILES:
                progress.note(f"Cannot read {path}: {level}")
        else:
            faults.append(OVER_EXPOSED if level > brightest else "")
    return faults


def _mean_level(path: Path) -> float | BadFrameError:
    try:
        return float(decode(path, THUMBNAIL).mean())
    except BadFrameError as error:
        return error
