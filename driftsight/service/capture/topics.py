"""Finds what Kafka's topics hold, as a reader that joins no group and commits nothing."""

import difflib
from collections.abc import Iterator
from contextlib import closing, contextmanager

from confluent_kafka import Consumer, KafkaException, TopicPartition

from driftsight.errors import DriftsightError
from driftsight.monitor.results import iso_time
from driftsight.service.capture.arrivals import Traffic
from driftsight.service.capture.merging import ANSWER_SECONDS, Merger, Partition
from driftsight.service.kafka_clients import open_client
from driftsight.settings import TopicOptions

_ONLOOKER: dict[str, str | bool] = {
    # The client wants a group's name, but with partitions assigned by hand it never joins.
    "group.id": "driftsight-onlooker",
    "enable.auto.commit": False,
    "enable.partition.eof": True,
    "auto.offset.reset": "error",
}
_DEFAULTS = {
    "queued.max.messages.kbytes": 16 * 1024,
    "fetch.queue.backoff.ms": 20,
    "fetch.wait.max.ms": 100,
}


@contextmanager
def open_topics(options: TopicOptions, newest: int | None) -> Iterator[Traffic]:
    """All that the topics hold, or the `newest` records of each partition. With 0, all that is to come."""
    harmless = options.model_copy(update={"kafka": options.kafka | _ONLOOKER})
    with closing(open_client(Consumer, harmless, _DEFAULTS)) as consumer:
        topics, live = _list_topics(consumer, options), newest == 0
        partitions = [
            _measure(consumer, topic, number, newest)
            for topic in dict.fromkeys(filter(None, (options.topic, options.responses_topic)))
            for number in _partition_numbers(topics, topic)
        ]
        if not live and all(each.start == each.end for each in partitions if each.topic == options.topic):
            raise DriftsightError(
                f"The topic {options.topic} is empty. Send some traffic first, or wait for it with --live."
            )
        merger = Merger(consumer, partitions, options.responses_topic, live)
        description = f"Reading {options.topic} on {options.brokers}."
        if live:
            description = f"Waiting for new messages in {options.topic} on {options.brokers}. Ctrl-C stops."
        elif newest is None and (since := merger.skip_incomplete_start(options.topic)):
            description += (
                f" Kafka has dropped some of what came before {iso_time(since)}, so it starts there."
            )
        yield Traffic(merger.arrivals(), description, is_past=not live)


def _list_topics(consumer: Consumer, options: TopicOptions) -> dict[str, list[int]]:
    try:
        # Asking for one topic by name could create it.
        topics = consumer.list_topics(timeout=ANSWER_SECONDS).topics
    except KafkaException:
        consumer.poll(0)  # Logs why.
        raise DriftsightError(
            f"No broker answers at {options.brokers}. Check --brokers, and the settings for TLS and SASL."
        ) from None
    return {name: sorted(topic.partitions) for name, topic in topics.items()}


def _partition_numbers(topics: dict[str, list[int]], topic: str) -> list[int]:
    if topic not in topics:
        similar = difflib.get_close_matches(topic, topics, n=1)
        raise DriftsightError(
            f"The topic {topic} does not exist, or this login may not see it."
            + (f" Did you mean {similar[0]}?" if similar else "")
        )
    return topics[topic]


def _measure(consumer: Consumer, topic: str, number: int, newest: int | None) -> Partition:
    try:
        first, end = consumer.get_watermark_offsets(TopicPartition(topic, number), ANSWER_SECONDS)
    except KafkaException as error:
        raise DriftsightError(f"Cannot read partition {number} of {topic}: {error.args[0].str()}.") from None
    return Partition(topic, number, first, first if newest is None else max(first, end - newest), end)
