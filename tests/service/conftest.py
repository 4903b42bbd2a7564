import json
import os
import uuid

import pytest
from confluent_kafka import Consumer, Producer, TopicPartition

from driftsight.demo.broker import EmbeddedBroker
from driftsight.demo.process import ServiceProcess


@pytest.fixture
def serve(tmp_path, reference):
    """Starts real services that share one state folder."""
    started = []

    def start(*arguments, reference=reference):
        shared = ["--reference", reference, "--state", tmp_path / "state", "--checkpoint-seconds", 0.2]
        started.append(ServiceProcess(tmp_path / f"service{len(started)}.log", *shared, *arguments))
        return started[-1]

    yield start
    for service in started:
        service.stop()


class Topics:
    """A topic of frames and one of results, on DRIFTSIGHT_TEST_BROKERS or else on the embedded broker."""

    def __init__(self):
        self._broker = None if os.environ.get("DRIFTSIGHT_TEST_BROKERS") else EmbeddedBroker()
        self.address = self._broker.address if self._broker else os.environ["DRIFTSIGHT_TEST_BROKERS"]
        self.frames, self._results, self._group = (
            f"{name}-{uuid.uuid4()}" for name in ("frames", "results", "group")
        )
        self._producer = Producer({"bootstrap.servers": self.address, "log_level": 2})
        self.flags = ["--brokers", self.address, "--topic", self.frames, "--results-topic", self._results]
        self.flags += ["--group", self._group, "--kafka", "session.timeout.ms=6000,heartbeat.interval.ms=500"]

    def send(self, contents, stream=None, **options):
        for content in contents:
            self._producer.produce(self.frames, content, stream, **options)
        assert self._producer.flush(10) == 0

    def committed(self):
        with self._reader() as reader:
            return sum(max(0, entry.offset) for entry in reader.committed(self._partitions(self.frames), 10))

    def results(self):
        with self._reader() as reader:
            partitions = self._partitions(self._results)
            count = sum(reader.get_watermark_offsets(entry, 10)[1] for entry in partitions)
            reader.assign(partitions)
            return [json.loads(record.value()) for record in reader.consume(count, 10)] if count else []

    def _reader(self):
        return Consumer(
            {"bootstrap.servers": self.address, "group.id": self._group, "enable.auto.commit": False}
        )

    def _partitions(self, topic):
        return [
            TopicPartition(topic, n, 0)
            for n in self._producer.list_topics(topic, 10).topics[topic].partitions
        ]


@pytest.fixture
def topics():
    return Topics()
