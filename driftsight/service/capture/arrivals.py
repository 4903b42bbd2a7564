"""What Kafka, HTTP and saved files have in common for `check` and `record`."""

from collections.abc import Iterator
from dataclasses import dataclass

from driftsight.errors import BadFrameError
from driftsight.service.wire.messages import Message

# However quiet the traffic, its reader gets a turn this often.
TICK_SECONDS = 0.1
# Once there are enough frames, their responses get this long to follow.
LINGER_SECONDS = 5


@dataclass(slots=True)
class Arrival:
    """An HTTP sender is answered when the next arrival is asked for, by what was set on this one."""

    # Seconds of traffic so far: by the wall if it is live, and else by the records' timestamps.
    clock: float
    # None if only time has passed.
    message: Message | None = None
    problem: BadFrameError | None = None
    # It came after the reader had enough.
    surplus: bool = False


@dataclass(frozen=True)
class Traffic:
    arrivals: Iterator[Arrival]
    # What is being read, in a sentence for the user.
    description: str
    # Set for the messages that a topic already holds.
    is_past: bool = False
