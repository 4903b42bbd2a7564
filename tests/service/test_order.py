"""Streams that are spread over partitions."""

import random

import pytest

from driftsight.service.storage import open_storage
from driftsight.service.streams import ledger, waiting
from tests.service.bench import Bench, Record, scanned
from tests.support import pictures

START, LATENESS = 1_772_352_000, 10


@pytest.fixture
def storage(tmp_path):
    return open_storage(str(tmp_path))


def spread(times, stream="a", offset=0):
    """In turn over two partitions, one second after another unless `times` says otherwise."""
    return [
        Record(content, offset + n // 2, START + time, n % 2, stream=stream)
        for n, (time, content) in enumerate(zip(times, pictures(len(times)), strict=True))
    ]


@pytest.mark.parametrize("seed", range(8))
def test_any_order_of_reading_and_any_crashes_give_scans_windows(monitor, storage, seed):
    chance, partitions, sent = random.Random(seed), [[], [], []], []
    for number, content in enumerate(pictures(120)):
        partition = partitions[index := chance.randrange(3)]
        sent.append(Record(content, len(partition), START + number, index, stream="ab"[number % 2]))
        partition.append(sent[-1])

    bench, read, committed = Bench(monitor, storage, fleet_size=2), [0, 0, 0], [0, 0, 0]
    while read != list(map(len, partitions)):
        index = chance.randrange(3)
        batch = partitions[index][read[index] :][: chance.randint(1, 15)]
        bench.read(batch)
        read[index] += len(batch)
        bench.reach(
            *(part[count - 1].time if count else 0 for part, count in zip(partitions, read, strict=True))
        )
        if chance.random() < 0.5:
            assert bench.checkpoint()
            committed = read.copy() if chance.random() < 0.5 else committed
        if chance.random() < 0.2:
            bench, read = Bench(monitor, storage, bench.outbox, fleet_size=2), committed.copy()
            bench.replica.ledger.restore(lambda saved: True)
    bench.reach(*[START + 1000] * 3)

    expected = scanned(monitor, sent)
    assert all(window in expected for window in bench.windows)
    assert all(window in bench.windows for window in expected)
    assert not any(score["late"] for score in bench.scores)


def test_frames_wait_for_the_slowest_partition(monitor, storage):
    bench = Bench(monitor, storage)
    bench.read(spread(range(30)))
    bench.reach(START + 1000, 0)
    assert (bench.total("frames_total"), bench.total("waiting_frames")) == (0, 30)
    bench.reach(START + 1000, START + LATENESS + 4)
    assert (bench.total("frames_total"), bench.total("waiting_frames")) == (5, 25)


def test_a_late_frame_is_counted_and_joins_the_open_window(monitor, storage):
    bench = Bench(monitor, storage)
    bench.read(spread(range(100, 110)))
    bench.reach(START + 200, START + 200)
    bench.read(spread([50, *range(111, 120)], offset=5))
    [window] = bench.windows
    assert (window["count"], window["start"]) == (20, "2026-03-01T08:01:40.000Z")
    assert [score["id"] for score in bench.scores if score["late"]] == ["frames/0/5"]
    assert bench.total("late_frames_total") == 1


def test_a_clock_that_is_set_back_is_followed(monitor, storage):
    bench = Bench(monitor, storage)
    bench.reach(START + 9000, START + 9000)
    bench.read(spread(range(3600, 3620)))
    bench.read(spread(range(100), offset=10))
    assert (bench.total("frames_total"), bench.total("late_frames_total")) == (120, waiting.LONGEST_LATE_RUN)


def test_a_dead_partition_cannot_fill_the_memory(monitor, storage, monkeypatch):
    monkeypatch.setattr(waiting, "MOST_WAITING", 25)
    bench, records = Bench(monitor, storage), spread(range(65))
    bench.read(records)
    assert bench.total("waiting_frames") == 25
    assert bench.windows == scanned(monitor, records[:40])


def test_slow_work_is_done_in_steps_and_in_order(monitor, storage, monkeypatch):
    monkeypatch.setattr(ledger, "LONGEST_STEP_SECONDS", -1)
    bench, records = Bench(monitor, storage), spread(range(40))
    bench.read(records)
    bench.reach(START + 100, START + 100)
    for done in range(1, 40):
        assert (bench.replica.ledger.behind, len(bench.scores)) == (True, done)
        bench.replica.ledger.catch_up()
    assert (bench.replica.ledger.behind, bench.windows) == (False, scanned(monitor, records))


def test_waiting_frames_are_saved_without_their_images(monitor, storage):
    bench, records = Bench(monitor, storage), spread(range(4))
    for record in records:
        record.value += random.Random(0).randbytes(100_000)
    bench.read(records)
    assert bench.checkpoint()
    assert bench.total("waiting_frames") == 4
    assert 0 < sum(storage.sizes("").values()) < 20_000
