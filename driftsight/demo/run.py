"""Sends a scenario through Kafka and the real service, one window at a time."""

import itertools
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from driftsight.demo.broker import EmbeddedBroker
from driftsight.demo.process import ServiceProcess
from driftsight.demo.scenarios import Scenario
from driftsight.monitor.fitting import fit
from driftsight.monitor.results import Progress

TOPIC = "frames"
DRIFTED_SHARES = (0, 0, 0, 0.1, 0.25, 0.5, 0.75, 1, 1)


class Reading(NamedTuple):
    distance: float
    threshold: float
    drift: bool
    alarm: bool


class Round(NamedTuple):
    window: int
    drifted_share: float
    readings: list[Reading]


class Demo(NamedTuple):
    scenario: Scenario
    broker: EmbeddedBroker
    service: ServiceProcess

    def rounds(self, endless: bool) -> Iterator[Round]:
        steady, drifting = self.scenario.streams
        shares = itertools.chain(DRIFTED_SHARES, itertools.repeat(1) if endless else ())
        for window, share in enumerate(shares):
            for stream, drifted in ((steady, 0), (drifting, round(share * self.scenario.window))):
                for frame in self.scenario.draw(drifted):
                    self.broker.producer.produce(TOPIC, frame, stream)
            self.broker.producer.flush()
            yield Round(window, share, self._await_readings(window))

    def _await_readings(self, window: int) -> list[Reading]:
        streams, service = self.scenario.streams, self.service
        service.wait_for(
            lambda: all(service.metrics().get(("driftsight_windows_total", s), 0) > window for s in streams)
        )
        metrics = service.metrics()
        return [
            Reading(
                metrics["driftsight_hellinger_distance", stream],
                metrics["driftsight_hellinger_threshold", stream],
                bool(metrics["driftsight_drift_detected", stream]),
                bool(metrics["driftsight_drift_alarm", stream]),
            )
            for stream in streams
        ]


@contextmanager
def start_demo(scenario: Scenario, encoder: str, progress: Progress) -> Iterator[Demo]:
    with tempfile.TemporaryDirectory(prefix="driftsight-demo-") as name:
        folder = Path(name)
        fit(scenario.reference, progress, window=scenario.window, encoder=encoder).save(folder / "demo.ref")
        progress.begin("Starting the broker and the service")
        broker = EmbeddedBroker()
        broker.create_topic(TOPIC)
        kafka = ["--brokers", broker.address, "--topic", TOPIC]
        files = ["--reference", folder / "demo.ref", "--state", folder / "state"]
        with ServiceProcess(folder / "service.log", *files, *kafka) as service:
            service.wait_for(lambda: service.events("partitions assigned"))
            yield Demo(scenario, broker, service)
