"""The Kafka broker inside librdkafka, on a loopback port."""

import logging

from confluent_kafka import Producer


class EmbeddedBroker:
    """Lives as long as this object. It keeps about 5 MB per partition, and drops the oldest silently."""

    def __init__(self) -> None:
        quiet = {"log_level": 3, "logger": logging.getLogger("kafka")}
        self.producer = Producer({"test.mock.num.brokers": 1, **quiet})
        broker = next(iter(self.producer.list_topics(timeout=10).brokers.values()))
        self.address = f"{broker.host}:{broker.port}"

    def create_topic(self, name: str) -> None:
        self.producer.list_topics(name, timeout=10)  # Asking for a topic makes it, with four partitions.
