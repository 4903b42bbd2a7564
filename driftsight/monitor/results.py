"""What the monitor reports. The fields are those of the JSON output."""

import json
import logging
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from typing import Literal, Self

from driftsight.errors import BadFrameError, Fault, RejectionReason

DECIMALS = 6

Cause = Literal["drift", "camera fault", "slow change"]
Harm = Literal["harmful", "harmless", "unknown"]

logger = logging.getLogger("driftsight")


@dataclass(frozen=True, slots=True)
class Prediction:
    """The served model's output for one frame, in short. A bare class number has no score."""

    class_number: int
    score: float | None
    ood: bool


@dataclass(slots=True)
class FrameScore:
    id: str | int
    score: float
    ood: bool
    prediction: Prediction | None = None


@dataclass(frozen=True, slots=True)
class MovedClass:
    class_number: int
    usual: float
    now: float


@dataclass(frozen=True, slots=True)
class WindowPredictions:
    """Of a window's frames that had an output."""

    count: int
    ood_frames: int
    hellinger: float
    threshold: float
    drift: bool | None
    moved: list[MovedClass]


@dataclass(frozen=True, slots=True)
class WindowQuality:
    """The served model's likely quality. A window that cannot be judged has no estimate or interval."""

    estimate: float | None
    low: float | None
    high: float | None
    healthy: float
    verdict: Harm


@dataclass(frozen=True, slots=True)
class MovedProperty:
    name: str
    usual: float
    now: float


@dataclass(frozen=True, slots=True)
class Why:
    cause: Cause
    fault: Fault | None
    properties: list[MovedProperty]
    taps: list[str]
    share: float | None
    frames: list[str | int]


@dataclass(frozen=True, slots=True)
class WindowResult:
    stream: str
    window: int
    count: int
    start: str | int
    end: str | int
    reference_id: str
    baseline: str
    hellinger: float
    threshold: float
    drift: bool | None
    tap: str
    ood_frames: int
    evidence: float
    alarm: bool
    onset: str | int | None
    stale: bool
    slow_hellinger: float
    why: Why | None
    predictions: WindowPredictions | None = None
    quality: WindowQuality | None = None


@dataclass(frozen=True, slots=True)
class Observation:
    """One frame's score, and the window that it closed, if any. A frame over the rate limit has no score."""

    stream: str
    score: float | None
    ood: bool
    window: WindowResult | None
    prediction: Prediction | None = None

    @classmethod
    def skipped(cls, stream: str) -> Self:
        return cls(stream, None, False, None)


@dataclass(frozen=True, slots=True)
class Rejection:
    id: str | int
    reason: RejectionReason
    message: str

    @classmethod
    def of(cls, frame_id: str | int, error: BadFrameError) -> Self:
        return cls(frame_id, error.reason, str(error))


class Progress:
    """Hears how a long job goes. This one only logs; the command line's also draws bars."""

    def begin(self, task: str, total: int | None = None) -> None:
        pass

    def advance(self, steps: int) -> None:
        pass

    def skip(self, rejection: Rejection) -> None:
        logger.warning("Skipped %s (%s): %s", rejection.id, rejection.reason, rejection.message)

    def tell(self, message: str) -> None:
        """News that is no warning."""
        logger.info("%s", message)

    def note(self, message: str) -> None:
        logger.warning("%s", message)

    def silent(self, stream: str, since: str | None) -> None:
        """`since` is None for a stream of the reference that has no frame at all."""
        logger.warning("The stream %s is silent since %s", stream, since or "the start")


def to_json(result: FrameScore | WindowResult, **more: object) -> str:
    return json.dumps(
        {name: getattr(result, name) for name in result.__dataclass_fields__} | more, default=asdict
    )


def rounded(measure: float) -> float:
    return float(f"{measure:.4g}")


def iso_time(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
