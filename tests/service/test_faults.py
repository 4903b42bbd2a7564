"""Replicas are killed, stalled, added and cut off while traffic flows. The windows must be those of `scan`.

DRIFTSIGHT_FAULT_ROUNDS=20 runs the long version, and DRIFTSIGHT_FAULT_SEED another order of events.
"""

import itertools
import os
import random
import signal
import threading
import time
from collections import Counter
from dataclasses import asdict

import pytest

from driftsight import Frame, Monitor
from tests.support import WINDOW, logits, picture
from tests.wire.clients import Sent, kserve, v1_images, v1_predictions

ROUNDS = int(os.environ.get("DRIFTSIGHT_FAULT_ROUNDS", 3))
SEED = int(os.environ.get("DRIFTSIGHT_FAULT_SEED", 0))
KEYED, SPREAD, KSERVE = ["k0", "k1", "k2", "k3"], ["s0", "s1"], ["j0", "j1"]
# So that streams are learning their baselines, and raising alarms, while the faults strike.
WATCH = {"fleet_size": 100, "learn_baselines": True, "learn_for": 100}
WATCH_FLAGS = ["--fleet-size", 100, "--learn-baselines", "--learn-for", 100]
BLURRED_FROM = 160


class Traffic(threading.Thread):
    def __init__(self, topics, streams):
        super().__init__()
        self.frames, self.ending = [], threading.Event()
        self._topics, self._streams, self._offsets = topics, streams, Counter()

    def run(self):
        chance, last = random.Random(SEED), 0
        for number in itertools.count():
            if self.ending.wait(0.1) and number % WINDOW == 0 and number >= BLURRED_FROM + 4 * WINDOW:
                return
            last = max(last + 1, int(time.time() * 1000))
            for index, stream in enumerate(self._streams):
                seed = chance.randrange(1000, 1400)
                content = picture(seed, index % 2 == 0 and number >= BLURRED_FROM)
                self.frames.append(frame := Frame("", content, stream, last / 1000))
                if stream in KEYED:
                    frame.id = self._send(Sent(content, key=stream), last, index)
                elif stream in SPREAD:
                    frame.id = self._send(Sent(content, {"x-stream": stream}), last, chance.randrange(4))
                else:
                    frame.output = logits(seed)
                    event = {"event_id": f"e{len(self.frames)}", "topic": "frames", "time": frame.time}
                    event["copied"] = {"X-Stream": stream}
                    response = kserve(v1_predictions([frame.output]), kind="response", **event)
                    self._send(response, last, chance.randrange(4))
                    frame.id = self._send(kserve(v1_images([content]), **event), last, chance.randrange(4))

    def _send(self, sent, milliseconds, partition):
        topic, producer = self._topics.frames, self._topics.producer
        producer.produce(topic, sent.value, sent.key, partition, timestamp=milliseconds, headers=sent.headers)
        producer.poll(0)
        self._offsets[partition] += 1
        return f"{topic}/{partition}/{self._offsets[partition] - 1}"


class Replicas:
    def __init__(self, start, cluster):
        self._start, self._cluster, self._chance = start, cluster, random.Random(SEED)
        self.running = []
        for _ in range(2):
            self.add()

    def add(self):
        self.running.append(self._start())
        self.running[-1].wait_for(lambda: self.running[-1].events("partitions assigned"))

    def kill(self):
        self._take_one().process.kill()
        self.add()

    def rebalance(self):
        self.add()
        assert self._take_one().stop() == 0

    def outage(self):
        self._cluster.stop_broker()
        time.sleep(self._chance.choice([3, 3, 13]))
        self._cluster.start_broker()

    def kill_in_outage(self):
        self._cluster.stop_broker()
        time.sleep(2)
        self._take_one().process.kill()
        self._cluster.start_broker()
        self.add()

    def stall(self):
        """For longer than the group waits."""
        process = self._chance.choice(self.running).process
        process.send_signal(signal.SIGSTOP)
        try:
            time.sleep(14)
        finally:
            process.send_signal(signal.SIGCONT)

    def suffer(self, rounds):
        faults = itertools.cycle([self.kill, self.outage, self.rebalance, self.stall, self.kill_in_outage])
        for fault in itertools.islice(faults, rounds):
            time.sleep(self._chance.uniform(1, 4))
            fault()

    def _take_one(self):
        return self.running.pop(self._chance.randrange(len(self.running)))


def distinct(results, *identity):
    """What is published again must be the same in full."""
    found = {}
    for result in results:
        assert found.setdefault(tuple(result[name] for name in identity), result) == result
    return found


@pytest.mark.parametrize("relayed", [True, False], ids=["features topic", "keyed only"])
def test_windows_are_scans_whatever_fails(topics, serve, answered_reference, relayed):
    if not relayed and "DRIFTSIGHT_FAULT_ROUNDS" not in os.environ:
        pytest.skip("in the long version only; test_kafka.py has these faults one by one")
    flags = [*topics.flags, *topics.flags_for("scores", *["features"] * relayed), *WATCH_FLAGS]
    flags += ["--lateness", "3s", "--checkpoint-seconds", 1]
    replicas = Replicas(lambda: serve(*flags, reference=answered_reference), topics.cluster)
    traffic = Traffic(topics, KEYED + (SPREAD + KSERVE) * relayed)
    traffic.start()
    try:
        replicas.suffer(ROUNDS)
    finally:
        traffic.ending.set()
        traffic.join()
    assert topics.producer.flush(30) == 0

    windows = distinct(
        map(asdict, Monitor(answered_reference, **WATCH).scan(traffic.frames)), "stream", "window"
    )
    witness = replicas.running[0]
    witness.wait_for(lambda: len({(w["stream"], w["window"]) for w in topics.results()}) >= len(windows), 120)
    assert distinct(topics.results(), "stream", "window") == windows
    assert distinct(topics.results("scores"), "id").keys() == {(frame.id,) for frame in traffic.frames}
    assert {w["stream"] for w in windows.values() if w["alarm"]} >= {"k0", "k2"}
    assert {w["baseline"] for w in windows.values()} == {"learning", "learned 1"}
    again = len(topics.results()) - len(windows)
    print(f"{ROUNDS} rounds, {len(traffic.frames)} frames, {len(windows)} windows, {again} published again")
