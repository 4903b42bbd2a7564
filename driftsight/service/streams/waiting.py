"""A stream's frames between encoding and its window: they wait for earlier ones, or for their answers."""

from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import takewhile

from driftsight.service.items import Encoded, Position

MOST_WAITING = 2000
# So many late frames in a row mean that the clock was set back.
LONGEST_LATE_RUN = 50
CLOCK_SKEW_SECONDS = 5
IDENTITIES_KEPT = 256


@dataclass
class Waiting:
    frames: list[Encoded] = field(default_factory=list)
    # The latest time that has gone into a window.
    frontier: float = 0
    late_run: int = 0
    # The latest messages, each with the place of its last frame.
    identities: dict[str, int] = field(default_factory=dict)

    def add(self, frame: Encoded) -> bool:
        """False for a frame that was delivered before."""
        if frame.identity:
            if frame.place <= self.identities.get(frame.identity, -1):
                return False
            self.identities[frame.identity] = frame.place
            if len(self.identities) > IDENTITIES_KEPT:
                del self.identities[next(iter(self.identities))]
        self.frames.append(frame)
        return True

    def ready(self, spread: bool, is_due: Callable[[Encoded], bool], excess: int) -> list[Encoded]:
        """The frames whose turn has come, or at least `excess`. Each stays until `leave` is called."""
        if spread:
            self.frames.sort(key=_event_order)

        def may_go(frame: Encoded) -> bool:
            return (frame.in_order and not spread and not frame.awaits) or is_due(frame)

        forced = max(0, excess, len(self.frames) - MOST_WAITING)
        return [*self.frames[:forced], *takewhile(may_go, self.frames[forced:])]

    def is_late(self, frame: Encoded) -> bool:
        return _event_order(frame)[0] < self.frontier and self.late_run < LONGEST_LATE_RUN

    def leave(self, late: bool) -> None:
        frame = self.frames.pop(0)
        self.late_run = self.late_run + 1 if late else 0
        if not late:
            self.frontier = _event_order(frame)[0]


def _event_order(frame: Encoded) -> tuple[float, Position | tuple[()]]:
    # A frame from the future takes its turn when it was read, or it would make all the others late.
    if frame.time is None or frame.time > frame.read + CLOCK_SKEW_SECONDS:
        return frame.read, frame.position or ()
    return frame.time, frame.position or ()
