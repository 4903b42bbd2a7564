"""Finds what Kafka's topics hold, as a reader that joins no group and commits nothing."""

import difflib
from collections.abc import Iterator
from contextlib import closing, contextmanager

from confluent_kafka import Consumer, KafkaException, TopicPartition

from driftsight.errors import DriftsightError
from driftsight.monitor.results import iso_time
from driftsight.service.capture.arrivals import Traffic
from driftsight.service.capture.merging import ANSWER_SECONDS, Merger, Partition
from driftsight.service.kafka.clients import open_client
from driftsight.settings import TopicOptions

_ONLOOKER: dict[str, str | bool] = {
    # The client wants a group's name, but with partitions assigned by hand it never joins.
    "group.id": "driftsight-onlooker",
    "enable.auto.commit": False,
    "enable.partition.eof": True,
    "auto.offset.reset": "error",
}
_DEFAULTS = {"queued.max.messages.kbytes": 16 * 1024, "fetch.queue.backoff.ms": 20}
# A partition that is resumed must first wait out the fetch of those that have nothing more.
_PAST_WAIT_MS, _LIVE_WAIT_MS = 2, 50
FEWEST_NEWEST = 2


@contextmanager
def open_topics(options: TopicOptions, live: bool, newest: int | None) -> Iterator[Traffic]:
    """All that is to come, or all that the topics hold, or about `newest` from their partitions' ends."""
    harmless = options.model_copy(update={"kafka": options.kafka | _ONLOOKER})
    defaults = _DEFAULTS | {"fetch.wait.max.ms": _LIVE_WAIT_MS if live else _PAST_WAIT_MS}
    with closing(open_client(Consumer, harmless, defaults)) as consumer:
        topics = _list_topics(consumer, options)
        partitions = [
            partition
            for topic in dict.fromkeys(options.traffic_topics)
            for partition in _measure(consumer, topics, topic, 0 if live else newest)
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


def _measure(
    consumer: Consumer, topics: dict[str, list[int]], topic: str, newest: int | None
) -> list[Partition]:
    if topic not in topics:
        similar = difflib.get_close_matches(topic, topics, n=1)
        raise DriftsightError(
            f"The topic {topic} does not exist, or this login may not see it."
            + (f" Did you mean {similar[0]}?" if similar else "")
        )
    spans = {number: _span(consumer, topic, number) for number in topics[topic]}
    each = _share([end - first for first, end in spans.values()], newest) if newest else newest
    return [
        Partition(topic, number, first, first if each is None else max(first, end - each), end)
        for number, (first, end) in spans.items()
    ]


def _share(lengths: list[int], total: int) -> int:
    """How many to take from each partition to have `total`, where some hold fewer."""
    enough = (each for each in range(FEWEST_NEWEST, total) if sum(min(each, n) for n in lengths) >= total)
    return next(enough, total)


def _span(consumer: Consumer, topic: str, number: int) -> tuple[int, int]:
    try:
        return consumer.get_watermark_offsets(TopicPartition(topic, number), ANSWER_SECONDS)
    except KafkaException as error:
        raise DriftsightError(f"Cannot read partition {number} of {topic}: {error.args[0].str()}.") from None
