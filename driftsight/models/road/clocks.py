"""Times on the clocks of several sites, some of which follow daylight saving."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import UTC, date, datetime, timedelta, timezone, tzinfo

import numpy as np

from driftsight.detectors.arrays import Floats
from driftsight.errors import DriftsightError
from driftsight.features.times import ADVICE, parse_moments

YEARS = range(1900, 9000)


def parse_zoned_times(
    cells: dict[int, str], sites: Sequence[str] = (), zones: Mapping[str, tzinfo] | None = None
) -> tuple[Floats, Floats]:
    """Seconds since 1970 for each line's cell, and how many seconds its clock is ahead of UTC.

    With `zones`, the clock is that of each cell's site. Without, it is the one that the cell names, or UTC.
    """
    moments = parse_moments(cells)
    if line := next((line for line, moment in moments.items() if moment.year not in YEARS), None):
        raise DriftsightError(f"line {line}: the year of {cells[line]!r} cannot be right. {ADVICE}")
    if zones:
        clocks = {site: _Clock(zone) for site, zone in zones.items()}
        zoned = [clocks[site].place(*entry) for site, entry in zip(sites, moments.items(), strict=True)]
    else:
        bare = [line for line, moment in moments.items() if not moment.tzinfo]
        if bare and any(moment.utcoffset() for moment in moments.values()):
            raise DriftsightError(
                f"line {bare[0]}: {cells[bare[0]]!r} has no time zone, but others have one. Give --sites."
            )
        zoned = [moment if moment.tzinfo else moment.replace(tzinfo=UTC) for moment in moments.values()]
    offsets = [(moment.utcoffset() or timedelta()).total_seconds() for moment in zoned]
    return np.array([moment.timestamp() for moment in zoned]), np.array(offsets)


def spell_time(seconds: float, offset: float) -> str:
    """
    >>> spell_time(0, -8 * 3600)
    '1969-12-31T16:00:00-08:00'
    """
    return datetime.fromtimestamp(seconds, timezone(timedelta(seconds=offset))).isoformat()


class _Clock:
    """One site's clock, read in the order of the file."""

    def __init__(self, zone: tzinfo) -> None:
        self._zone = zone
        self._last_doubled: dict[date, datetime] = {}
        self._turned_back: dict[date, bool] = defaultdict(bool)

    def place(self, line: int, moment: datetime) -> datetime:
        if moment.tzinfo:
            return moment.astimezone(self._zone)
        first, second = moment.replace(tzinfo=self._zone), moment.replace(tzinfo=self._zone, fold=1)
        if first.utcoffset() == second.utcoffset():
            return first
        if first.timestamp() > second.timestamp():
            fixed = timezone(first.utcoffset() or timedelta())
            raise DriftsightError(
                f"line {line}: clocks in {self._zone} skipped {moment}. If the camera's clock ignores "
                f"daylight saving, give its site a fixed time zone: {fixed}."
            )
        return second if self._comes_again(moment) else first

    def _comes_again(self, moment: datetime) -> bool:
        """The doubled hour's second pass shows as a step back, or in a sorted file as a repeat."""
        day = moment.date()
        last, self._last_doubled[day] = self._last_doubled.get(day), moment
        self._turned_back[day] |= last is not None and moment < last
        return self._turned_back[day] or moment == last
