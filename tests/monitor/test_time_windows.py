from datetime import UTC, datetime, timedelta

import numpy as np
import pytest

import driftsight
from driftsight import DriftsightError, Frame, Monitor
from driftsight.monitor.results import iso_time
from tests.support import pictures

NOON = datetime(2026, 3, 1, 12, tzinfo=UTC)


@pytest.fixture(scope="module")
def vectors():
    return driftsight.fit(np.random.default_rng(0).normal(size=(1000, 16)), window="5m")


def windows(reference, seconds, shift=0):
    monitor, rng = Monitor(reference), np.random.default_rng(1)
    seen = (monitor.observe(rng.normal(shift, size=16), time=NOON + timedelta(seconds=s)) for s in seconds)
    return [observation.window for observation in seen if observation.window]


def test_fast_and_slow_streams_each_get_the_threshold_for_their_size(vectors):
    fast, slow = windows(vectors, range(0, 901, 2)), windows(vectors, range(0, 901, 60))
    assert ([w.count for w in fast], [w.count for w in slow]) == ([150] * 3, [5] * 3)
    assert (slow[1].start, slow[1].end) == ("2026-03-01T12:05:00.000Z", "2026-03-01T12:09:00.000Z")
    assert slow[0].threshold > 4 * fast[0].threshold
    assert [w.drift for w in fast + slow] == [False] * 6
    assert [w.alarm for w in windows(vectors, range(0, 901, 60), shift=2)] == [False, False, True]


@pytest.mark.parametrize("gap", [60, 20, 5])
def test_the_false_alarm_rate_holds_at_each_size(vectors, gap):
    assert np.mean([w.drift for w in windows(vectors, range(0, 12_000 * gap, gap))]) <= 0.02


def test_a_very_slow_stream_gathers_frames_over_periods(vectors):
    assert [(w.count, w.drift) for w in windows(vectors, range(0, 11 * 3600, 3600))] == [(5, False)] * 2


def test_late_frames_and_a_jumping_clock_stall_nothing_and_lose_nothing(vectors):
    late = [*range(0, 400, 10), 290, *range(400, 601, 10)]
    assert [w.count for w in windows(vectors, late)] == [30, 31]
    jump = [*range(0, 100, 10), 10**9, *range(100, 601, 10)]
    assert [w.count for w in windows(vectors, jump)] == [10, 21, 30]


def test_scan_takes_its_periods_from_the_frames_times(model):
    def timed(contents):
        return [Frame(n, content, time=NOON.timestamp() + 3 * n) for n, content in enumerate(contents)]

    reference = driftsight.fit(timed(pictures(300, start=0)), encoder=model, window=timedelta(minutes=1))
    assert reference.contents.windowing.frames == 20
    found = list(Monitor(reference).scan(timed(pictures(20) + pictures(23, blurred=True))))
    assert [(w.count, w.drift) for w in found] == [(20, False), (20, True), (3, None)]
    assert found[1].start == iso_time(NOON.timestamp() + 60)
    with pytest.raises(DriftsightError, match="frame 0 has no time"):
        list(Monitor(reference).scan(pictures(5)))


@pytest.mark.parametrize(
    "window", ["1", "5x", "0s", "1.5", "-3", "999d", "9" * 400 + "h"], ids=lambda w: w[:5]
)
def test_a_window_that_is_neither_is_refused(window):
    with pytest.raises(DriftsightError, match="frames, or a duration"):
        driftsight.fit([], window=window)


def test_a_stuck_clock_still_closes_windows(vectors):
    assert [w.count for w in windows(vectors, [0] * 2000)] == [1000, 1000]
