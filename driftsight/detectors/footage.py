"""What is known of the frames that a baseline was fitted on."""

from driftsight.detectors.arrays import Fitted
from driftsight.detectors.cadence import Cadence
from driftsight.errors import Fault


class Ordering(Fitted):
    """How the frames were taken: as classes of independent pictures, or as recordings."""

    consecutive: bool
    groups: int
    reach: int = 1
    typical_run: int | None = None
    # How many windows they hold that are unrelated to each other.
    windows_worth: int
    # The lowest false-alarm rate that they show, and that is not extrapolated.
    vouched_rate: float


class Suspect(Fitted):
    """A stretch that is unlike the rest of its recording. One with a known fault is left out."""

    stream: str
    first: str | int
    last: str | int
    frames: int
    fault: Fault | None


class Footage(Fitted):
    frames: int
    ordering: Ordering
    cadence: Cadence
    suspects: list[Suspect]
