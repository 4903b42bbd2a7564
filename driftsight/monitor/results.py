"""What the monitor reports. The fields are those of the JSON output."""

import json
import logging
from dataclasses import dataclass
from datetime import UTC, datetime

from driftsight.errors import RejectionReason

DECIMALS = 6

logger = logging.getLogger("driftsight")


@dataclass(slots=True)
class FrameScore:
    id: str | int
    score: float
    ood: bool


@dataclass(frozen=True, slots=True)
class WindowResult:
    stream: str
    window: int
    count: int
    start: str | int
    end: str | int
    reference_id: str
    hellinger: float
    threshold: float
    drift: bool | None
    alarm: bool
    tap: str
    ood_frames: int


@dataclass(frozen=True, slots=True)
class Observation:
    """One frame's score, and the window that it closed, if any."""

    stream: str
    score: float
    ood: bool
    window: WindowResult | None


@dataclass(frozen=True, slots=True)
class Rejection:
    id: str | int
    reason: RejectionReason
    message: str


class Progress:
    """Hears how a long job goes. This one logs skipped frames; the command line's also draws bars."""

    def begin(self, task: str, total: int | None = None) -> None:
        pass

    def advance(self, steps: int) -> None:
        pass

    def skip(self, rejection: Rejection) -> None:
        logger.warning("Skipped %s (%s): %s", rejection.id, rejection.reason, rejection.message)


def to_json(result: FrameScore | WindowResult) -> str:
    return json.dumps({name: getattr(result, name) for name in result.__dataclass_fields__})


def iso_time(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
