"""What the service exports of harm, and how that bears on advice and requests."""

import json
import re

import numpy as np
import pytest

from driftsight import Monitor
from driftsight.monitor.harm import HarmRecord
from driftsight.service.retraining.book import Book
from tests.retraining.support import DAY, HOUR, Site, vectors
from tests.support import WINDOW, npy_bytes

HARMLESS, HARMFUL, UNKNOWN = 0.8, 2.5, 30


@pytest.fixture
def start(quality_reference, storage):
    return lambda **options: Site(Monitor(quality_reference), storage, retrain_dry_run=True, **options)


@pytest.fixture
def site(start):
    return start()


def exported(site):
    scrape = site.replica.reporter.metrics.exposition().decode()
    found = re.findall(
        r'^driftsight_(?:quality|drift(?=_harm))_(\w+){.*stream="a"} (.+)', scrape, re.MULTILINE
    )
    return {name: float(value) for name, value in found}


@pytest.mark.parametrize(
    ("windows", "together"),
    [
        ("..?..?...", "........."),
        ("?..", "?.."),
        ("...?.?.........", ".....????????.."),
        ("..!.........", "..!!!!!!!!.."),
        ("!.!.!.", "!!!!!!"),
        ("!?????????", "!!!!!!!!??"),
    ],
)
def test_verdicts_that_flap_give_a_steady_one(windows, together):
    words, record = {".": "harmless", "?": "unknown", "!": "harmful"}, HarmRecord()
    for window, expected in zip(windows, together, strict=True):
        record.add(words[window])
        assert record.verdict == words[expected]


def test_the_gauges_are_the_last_result_and_outlast_a_restart(site, start):
    site.feed(vectors(0.5))
    assert exported(site).keys() == {"threshold", "harmful", "harmless"}
    site.feed(vectors(5.5, HARMFUL))
    quality = site.windows[-1]["quality"]
    assert quality.pop("verdict") == "harmful"
    expected = quality | {"threshold": quality["healthy"] - 0.27, "judged": 1, "harmful": 1, "harmless": 0}
    assert exported(site) == pytest.approx(expected, abs=1e-4)
    successor = start()
    successor.feed(vectors(0.1, HARMFUL, seed=2))
    assert exported(successor) == exported(site)


def test_a_reference_without_qualities_exports_none(vector_monitor, storage):
    site = Site(vector_monitor, storage)
    site.drift("a")
    assert exported(site) == {}


def test_harmless_drift_raises_the_alarm_and_advises_nothing(site):
    assert not any(site.advised_by_window(vectors(2) + vectors(10, HARMLESS, seed=2)))
    assert (site.total("drift_alarm"), site.total("drift_harmless"), site.notify()) == (1, 1, "not_advised")


def test_drift_that_cannot_be_judged_advises_as_without_an_estimate(site):
    advised = site.advised_by_window(vectors(3) + vectors(5, UNKNOWN))
    assert advised == [False] * 6 + [True] * 2
    assert exported(site).keys().isdisjoint({"estimate", "low", "high"})
    assert [exported(site)[name] for name in ("judged", "harmless", "harmful")] == [0, 0, 0]
    [stream] = site.trigger.decide().request.streams
    assert (stream.harm, stream.quality.estimate) == ("unknown", None)


def test_drift_that_turns_harmful_gets_its_request_even_after_anothers(start, wait):
    site = start(silent_after="7d")
    site.feed(vectors(6, HARMLESS))
    site.feed(vectors(6, HARMFUL), "b")
    assert [one.stream for one in site.trigger.decide().request.streams] == ["b"]
    wait(2 * DAY)
    site.feed(vectors(1, HARMLESS, seed=2))
    assert site.notify() == "same_episode"

    assert site.advised_by_window(vectors(3, HARMFUL, seed=3)) == [False, True, True]
    request = site.trigger.decide().request
    [stream] = request.streams
    assert (stream.stream, stream.harm) == ("a", "harmful")
    assert stream.quality.estimate == site.windows[-1]["quality"]["estimate"]
    assert {frame.id for frame in request.frames} <= {score["id"] for score in site.scores[-3 * WINDOW :]}


def test_harm_that_comes_and_goes_under_one_alarm_is_one_episode(start, wait):
    site, outcomes = start(silent_after="7d"), []
    for day in range(4):
        site.feed(vectors(9, HARMLESS, seed=day))
        assert site.total("drift_harmless") == 1
        wait(12 * HOUR)
        site.feed(vectors(3, HARMFUL, seed=10 + day))
        outcomes.append(site.notify())
        wait(11 * HOUR)
    assert outcomes == ["dry_run", "cooldown", "same_episode", "same_episode"]


def test_a_pause_in_harmful_drift_does_not_make_it_harmless(site):
    site.feed(vectors(2))
    for night in range(6):
        site.feed(vectors(2, HARMFUL, seed=night) + vectors(3, seed=10 + night))
    site.feed(vectors(8, seed=20))
    assert [site.total(f"drift_{name}") for name in ("alarm", "harmful", "harmless")] == [1, 1, 0]


def test_a_fault_during_harmless_drift_pages_and_leaves_no_advice(site):
    site.feed(vectors(6, HARMLESS))
    assert not any(site.advised_by_window([npy_bytes(np.full(16, 2.5))] * 4 * WINDOW))
    assert [site.total(name) for name in ("camera_fault", "drift_harmless", "drift_harmful")] == [1, 0, 0]
    assert not any(site.advised_by_window(vectors(10, HARMLESS, seed=2)))
    assert site.total("drift_harmless") == 1


@pytest.mark.parametrize("distance", [0.01, 0.999])
def test_slow_change_advises_by_its_harm_and_not_by_its_distance(start, distance):
    site = start(retrain_slow_distance=distance)
    rows = np.random.default_rng(0).normal(size=(8000, 16)) + np.linspace(0, 2.6, 8000)[:, None]
    advised = site.advised_by_window(list(map(npy_bytes, rows)))
    assert not any(window["alarm"] for window in site.windows)
    doubted = [window["quality"]["verdict"] != "harmless" for window in site.windows]
    first = doubted.index(True, next(window["window"] for window in site.windows if window["stale"]))
    assert sum(window["stale"] for window in site.windows[:first]) > 20
    assert (any(advised[:first]), advised[-1]) == (False, True)


def test_state_and_requests_from_before_estimates_still_open(vector_monitor, storage):
    def without_news(value):
        if isinstance(value, list):
            return list(map(without_news, value))
        if not isinstance(value, dict):
            return value
        if "typical" in value and "windows" in value:
            value["windows"] = [point[:7] for point in value["windows"]]
        news = {"harm", "harm_record", "last_counted", "quality", "quality_sum"}
        return {name: without_news(part) for name, part in value.items() if name not in news}

    site = Site(vector_monitor, storage, retrain_dry_run=True)
    site.drift("a")
    request = site.trigger.decide().request
    for folder in (vector_monitor.reference.id, "retraining-dry-run"):
        for key in (key for key, size in storage.sizes(folder).items() if size):
            storage.write(key, json.dumps(without_news(json.loads(storage.read(key)))).encode())
    assert Book(storage, "gate", dry_run=True).read().request == request
    assert Site(vector_monitor, storage).advised_by_window(vectors(1, 2)) == [True]
