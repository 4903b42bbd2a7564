"""The sustained alarm pages for lasting, sudden change, and for nothing else."""

from itertools import pairwise

import numpy as np
import pytest

from benchmarks.simulated import SimulatedCamera
from driftsight import DriftsightError, Frame, Monitor, fit

WIDTH, WINDOW = 24, 40
# Per feature. Half of all windows show it.
FAINT = 0.15


@pytest.fixture(scope="module")
def vectors():
    return fit(np.random.default_rng(0).normal(size=(4000, WIDTH)), window=WINDOW)


def scan(reference, shifts, seed=1, **options):
    """A window for each shift, which is a number or a row."""
    rows = np.random.default_rng(seed).normal(size=(len(shifts), WINDOW, WIDTH))
    rows += np.array([np.broadcast_to(shift, WIDTH) for shift in shifts])[:, None]
    return list(Monitor(reference, **options).scan(rows.reshape(-1, WIDTH)))


def alarms(windows):
    return "".join("A" if window.alarm else "." for window in windows)


def raised(windows):
    return sum(now.alarm and not before.alarm for before, now in pairwise(windows))


@pytest.mark.parametrize("seed", range(4))
def test_an_alarm_has_an_onset_and_clears_when_the_drift_ends(vectors, seed):
    windows = scan(vectors, [0] * 6 + [1] * 5 + [0] * 5, seed)
    assert alarms(windows) == "........AAAAA..."
    assert {window.onset for window in windows} == {None, 6 * WINDOW}
    assert {window.why.cause for window in windows if window.alarm} == {"drift"}


@pytest.mark.parametrize("blip", [[50], [50, 50], [50, *[0] * 4, 50, *[0] * 4, 50]])
def test_brief_changes_do_not_page_or_blind(vectors, blip):
    windows = scan(vectors, [0, *blip, *[0] * 8, *[0.3] * 3])
    assert alarms(windows).lstrip(".") == "A"


def test_drift_too_faint_for_one_window_builds_up_and_does_not_flap(vectors):
    runs = [scan(vectors, [0] * 15 + [FAINT] * 40 + [0] * 12, seed) for seed in range(10)]
    assert np.mean([window.drift for windows in runs for window in windows[15:55]]) < 0.6
    assert sum(windows[25].alarm for windows in runs) >= 9
    assert all(raised(windows) <= 1 and not windows[-1].alarm for windows in runs)


def test_a_change_that_comes_and_goes_pages_once_and_is_not_stale(vectors):
    windows = scan(vectors, [2, 0, 0, 0] * 15 + [0] * 20)
    assert (raised(windows), windows[40].alarm, windows[-1].alarm) == (1, True, False)
    assert not any(window.stale for window in windows)


def test_the_seasons_do_not_page_after_a_long_outage():
    camera = SimulatedCamera(2, seconds_apart=600, correlation=0.5, seasons=1)
    traffic = camera.frames(10, 0.5) + camera.frames(10.5, 15, shift=5) + camera.frames(25.5, 10)
    windows = list(Monitor(fit(camera.frames(0, 10), window=24)).scan(traffic))
    assert (raised(windows), windows[-1].alarm, windows[-1].stale) == (1, False, True)


def test_lasting_drift_is_never_absorbed(vectors):
    assert alarms(scan(vectors, [0.5] * 300)) == ".." + "A" * 298


def test_a_camera_that_leaps_past_its_threshold_pages():
    camera = SimulatedCamera(5, correlation=0.8, heavy_tails=True)
    monitor = Monitor(fit(camera.frames(0, 7), window=30))
    for shift in (0.2, 0.3, 0.4, 0.5):
        windows = list(monitor.scan(camera.frames(9, 1) + camera.frames(10, 1, shift)))
        assert windows[-1].alarm or not all(w.hellinger > 1.25 * w.threshold for w in windows[24:30])
    assert windows[-1].alarm


def test_one_drift_giving_way_to_another_keeps_the_alarm(vectors):
    one, other = np.eye(WIDTH)[:2] * 4
    assert alarms(scan(vectors, [one] * 5 + [other] * 8 + [0] * 3)) == ".." + "A" * 13 + "."


def test_slow_change_is_a_notice_and_hides_no_sudden_one(vectors):
    ramp = np.arange(400) * 0.002
    step = np.eye(WIDTH)[0] * 3
    windows = scan(vectors, [*ramp, *[0.8 + step] * 5, *[0.8] * 6, *[0] * 40])
    assert alarms(windows) == "." * 402 + "A" * 5 + "." * 44
    assert [windows[at].stale for at in (30, 399, -1)] == [False, True, False]
    assert windows[399].why.cause == "slow change"
    assert np.all(np.diff([window.slow_hellinger for window in windows[50:400:50]]) > 0)


def test_a_stream_goes_on_from_where_a_changing_reference_ended():
    camera = SimulatedCamera(0, seasons=1)
    assert not raised(list(Monitor(fit(camera.frames(0, 14), window=60)).scan(camera.frames(14, 5))))


@pytest.mark.parametrize(
    "kind",
    [{}, {"correlation": 0.95}, {"correlation": 0.8, "heavy_tails": True, "weather": 0.5, "night": 2}],
    ids=["independent", "correlated", "outdoors"],
)
def test_months_of_seasons_do_not_page(kind):
    camera = SimulatedCamera(1, width=16, seconds_apart=300, seasons=1, **kind)
    monitor = Monitor(fit(camera.frames(0, 10), window=12))
    windows = list(monitor.scan(camera.frames(10, 80) + camera.frames(90, 0.5, shift=3)))
    assert (raised(windows), windows[-13].stale, windows[-13].alarm, windows[-10].alarm) == (
        1,
        True,
        False,
        True,
    )


def test_the_budget_follows_the_fleets_size_and_rate(vectors):
    def evidence(seconds_apart, **options):
        rows = np.random.default_rng(3).normal(FAINT / 1.5, size=(WINDOW, WIDTH))
        frames = [Frame(n, row, time=1e9 + n * seconds_apart) for n, row in enumerate(rows)]
        return next(Monitor(vectors, **options).scan(frames)).evidence

    # Evidence is in units of log(views / hazard), and the hazard is the window's share of the budget.
    def units(hazard):
        return np.log(2 / hazard)

    usual, month = evidence(1), 30 * 86_400
    assert 0 < usual < 1 / 3
    for found, hazard in [
        (evidence(0.01), 0.4 / month),
        (evidence(1, fleet_size=100), 0.4 / month),
        (evidence(1, false_alarm_every="300d"), 4 / month),
        (evidence(3600), 1e-4),
    ]:
        assert found == pytest.approx(usual * units(40 / month) / units(hazard), abs=0.002)


@pytest.mark.parametrize(("least", "first"), [(1, 0), (6, 5), ("400s", 9), ("1s", 2)])
def test_the_least_duration(vectors, least, first):
    assert alarms(scan(vectors, [1] * 12, least_duration=least)).index("A") == first


def test_the_least_change(vectors):
    assert [raised(scan(vectors, [shift] * 20, least_change=8)) for shift in (0.25, 1)] == [0, 1]


@pytest.mark.parametrize("share", [0.05, 0.3, 1])
def test_the_share_and_the_telling_frames(vectors, share):
    rows = np.random.default_rng(0).normal(size=(12 * WINDOW, WIDTH))
    changed = np.arange(len(rows)) % WINDOW < share * WINDOW
    rows[changed, :2] += 6
    why = list(Monitor(vectors).scan(rows))[-1].why
    assert why.share == pytest.approx(share, abs=0.06)
    assert changed[why.frames[:2]].all()


@pytest.mark.parametrize(
    "option", [{"false_alarm_every": 30}, {"least_duration": "0"}, {"learn_for": "soon"}]
)
def test_a_bad_setting_is_refused(vectors, option):
    with pytest.raises(DriftsightError, match="a duration from 1s"):
        Monitor(vectors, **option)
