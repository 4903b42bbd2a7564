"""One test's topics, on DRIFTSIGHT_TEST_BROKERS or else on the mock cluster."""

import json
import os
import uuid
from contextlib import contextmanager

import pytest
from confluent_kafka import Consumer, Producer, TopicPartition
from confluent_kafka.admin import AdminClient, NewTopic

from tests.rigs.cluster import Cluster

PARTITIONS = {"frames": 4, "responses": 4, "features": 4, "results": 1, "scores": 4, "dead-letter": 1}
QUICK_GROUP = "session.timeout.ms=6000,heartbeat.interval.ms=500,reconnect.backoff.max.ms=500"


class Topics:
    @classmethod
    @contextmanager
    def open(cls):
        if address := os.environ.get("DRIFTSIGHT_TEST_BROKERS"):
            yield cls(address, None)
        else:
            with Cluster() as cluster:
                topics = cls(cluster.address, cluster)
                yield topics
                topics.producer.purge()

    def __init__(self, address, cluster):
        self.address, self._cluster, self._suffix = address, cluster, uuid.uuid4()
        self._settings = {"bootstrap.servers": address, "log_level": 1, "reconnect.backoff.max.ms": 500}
        self.producer = Producer(self._settings | {"enable.idempotence": True, "message.max.bytes": 2**23})
        if cluster:
            for purpose, count in PARTITIONS.items():
                cluster.create_topic(self.name(purpose), count)
        else:
            admin, config = AdminClient(self._settings), {"max.message.bytes": str(2**23)}
            wanted = [NewTopic(self.name(purpose), n, config=config) for purpose, n in PARTITIONS.items()]
            for creation in admin.create_topics(wanted).values():
                creation.result()
        self.frames = self.name("frames")
        self.connection = ["--brokers", address, "--group", self.name("group"), "--kafka", QUICK_GROUP]
        self.flags = [*self.connection, "--topic", self.frames, *self.flags_for("results")]

    @property
    def cluster(self):
        return self._cluster or pytest.skip("this needs the mock cluster's controls")

    def name(self, purpose):
        return f"{purpose}-{self._suffix}"

    def flags_for(self, *purposes):
        return [part for purpose in purposes for part in (f"--{purpose}-topic", self.name(purpose))]

    def send(self, contents, stream=None, to="frames", **options):
        for content in contents:
            self.producer.produce(self.name(to), content, stream, **options)
        assert self.producer.flush(10) == 0

    def committed(self):
        with self._reader() as reader:
            return sum(max(0, entry.offset) for entry in reader.committed(self._partitions("frames"), 10))

    def records(self, purpose):
        with self._reader() as reader:
            partitions = self._partitions(purpose)
            count = sum(reader.get_watermark_offsets(entry, 10)[1] for entry in partitions)
            reader.assign(partitions)
            return reader.consume(count, 10) if count else []

    def results(self, purpose="results"):
        return [json.loads(record.value()) for record in self.records(purpose)]

    def _reader(self):
        quick = {"fetch.wait.max.ms": 10, "enable.auto.commit": False}
        return Consumer(self._settings | quick | {"group.id": self.name("group")})

    def _partitions(self, purpose):
        return [TopicPartition(self.name(purpose), number, 0) for number in range(PARTITIONS[purpose])]
