"""Looks through healthy frames for stretches that are not, since those would blind the detector."""

from collections.abc import Iterator

import numpy as np

from driftsight.detectors.cadence import SAME, steps_along
from driftsight.detectors.footage import Suspect
from driftsight.detectors.stretches import odd_stretches, runs_of
from driftsight.errors import Fault
from driftsight.monitor.faults import picture_fault
from driftsight.monitor.healthy import Healthy

SHORTEST_FREEZE = 10
# What fills more of a recording than this, such as black nights, is a part of its life.
LARGEST_FAULT_SHARE = 0.25


def without_faults(healthy: Healthy, window: int) -> tuple[Healthy, list[Suspect]]:
    """Leaves out the stretches with a known fault. Other odd ones may be weather, and are only named."""
    suspects, faulty = [], np.zeros(len(healthy.features), bool)
    # Without times, a label's frames may be a class that was listed together.
    recordings = healthy.grouped(
        lambda frame: (frame.stream, frame.folder, frame.time is None and frame.label)
    )
    for recording in recordings.values():
        for places, fault in _suspects_in(recording, window):
            first, last = recording.frames[places[0]], recording.frames[places[-1]]
            suspects.append(
                Suspect(stream=first.stream, first=first.id, last=last.id, frames=len(places), fault=fault)
            )
            faulty[recording.rows[places]] = fault is not None
    return healthy.only(np.flatnonzero(~faulty[healthy.rows]).tolist()), suspects


def _suspects_in(recording: Healthy, window: int) -> Iterator[tuple[list[int], Fault | None]]:
    width, most = sum(recording.widths), LARGEST_FAULT_SHARE * len(recording.rows)
    properties = recording.features[recording.rows, width:]
    usual = np.median(properties, axis=0)
    repeats = np.insert(steps_along(recording.features[:, :width], recording.rows) <= SAME, 0, False)
    freezes = [run for run in runs_of(repeats) if len(run) >= max(SHORTEST_FREEZE, window // 4)]
    others = np.arange(len(recording.rows))
    if sum(map(len, freezes)) <= most:
        for run in freezes:
            fault = picture_fault(usual, properties[run].mean(axis=0), other_content=True)
            yield list(run), fault or "frozen"
            others = np.setdiff1d(others, run)

    stretches = odd_stretches(recording.features, recording.rows[others], recording.widths, window)
    for run in stretches:
        fault = picture_fault(usual, properties[others[run]].mean(axis=0), other_content=False)
        yield others[run].tolist(), fault if sum(map(len, stretches)) <= most else None
