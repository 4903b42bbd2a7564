"""The sustained alarm: what pages, as opposed to one window's verdict."""

from typing import NamedTuple

WINDOWS_TO_CHANGE = 3


class Alarm(NamedTuple):
    """Raised by three drifted windows in a row, and cleared by three clean ones.

    >>> Alarm().after(True).after(True).raised, Alarm().after(True).after(True).after(True).raised
    (False, True)
    """

    raised: bool = False
    contrary_windows: int = 0

    def after(self, drift: bool) -> "Alarm":
        if drift == self.raised:
            return Alarm(self.raised)
        if self.contrary_windows + 1 == WINDOWS_TO_CHANGE:
            return Alarm(drift)
        return Alarm(self.raised, self.contrary_windows + 1)
