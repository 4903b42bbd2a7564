import pytest

from driftsight.errors import DriftsightError
from driftsight.models.road.clocks import parse_zoned_times


def test_a_time_with_no_zone_among_local_ones_is_not_taken_for_utc():
    with pytest.raises(DriftsightError, match=r"line 3: .* has no time zone"):
        parse_zoned_times({2: "2026-06-01T10:00+02:00", 3: "2026-06-01 10:10"})
    times, _ = parse_zoned_times({2: "2026-06-01T10:00Z", 3: "2026-06-01 10:10"})
    assert times[1] - times[0] == 600
