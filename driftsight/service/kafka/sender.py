"""Writes to Kafka in order, and never gives a record up."""

import itertools
import threading
import time
from dataclasses import dataclass, field
from functools import partial

from confluent_kafka import KafkaError, KafkaException, Producer

from driftsight.service.kafka.clients import open_client
from driftsight.settings import BrokerOptions

DELIVERY_SECONDS = 10
POLL_SECONDS = 0.005


@dataclass(slots=True)
class Outgoing:
    topic: str
    key: bytes | None
    value: bytes | None
    headers: dict[str, str | bytes | None] = field(default_factory=dict)
    # By default, that of the key.
    partition: int = -1
    # Sent in its place if the broker finds it too large.
    lighter: "Outgoing | None" = None


class Sender:
    """Safe to call from any thread."""

    def __init__(self, options: BrokerOptions) -> None:
        defaults = {
            "enable.idempotence": True,
            # If a record could time out, a later one might arrive without it, and hide the gap.
            "message.timeout.ms": 0,
            "queue.buffering.max.kbytes": 64 * 1024,
            "partitioner": "murmur2_random",
        }
        self._producer = open_client(Producer, options, defaults)
        self._numbers = itertools.count()
        self._lock = threading.Lock()
        # Numbered in the order of sending: all that the broker does not have yet, and those that it refused.
        self._unconfirmed: dict[int, Outgoing] = {}
        self._refused: set[int] = set()
        self._problem = ""

    @property
    def congested(self) -> bool:
        return bool(self._refused)

    def partitions(self, topic: str) -> int:
        try:
            found = self._producer.list_topics(topic, DELIVERY_SECONDS).topics[topic]
        except KafkaException as error:
            raise OSError(f"cannot look up the topic {topic}: {error.args[0].str()}") from None
        if not found.partitions:
            raise OSError(f"the topic {topic} does not exist, or we may not use it")
        return len(found.partitions)

    def send(self, record: Outgoing) -> None:
        self._producer.poll(0)  # A delivered record leaves the client's queue only once it is polled.
        with self._lock:
            number = next(self._numbers)
            self._unconfirmed[number] = record
            self._produce(number)

    def confirm(self) -> None:
        """Returns once the broker has all that was sent so far, or raises `OSError`."""
        self._producer.poll(0)
        with self._lock:
            last, again, self._refused = next(self._numbers), sorted(self._refused), set()
            for number in again:
                self._produce(number)
        deadline = time.monotonic() + DELIVERY_SECONDS
        while oldest := self._oldest(before=last):
            if self._refused or time.monotonic() > deadline:
                problem = self._problem if self._refused else "no broker answers"
                raise OSError(f"cannot write to {oldest.topic}: {problem}")
            self._producer.poll(POLL_SECONDS)

    def _oldest(self, before: int) -> Outgoing | None:
        with self._lock:
            number = next(iter(self._unconfirmed), before)
            return self._unconfirmed[number] if number < before else None

    def _produce(self, number: int) -> None:
        record = self._unconfirmed[number]
        if self._refused:  # It must not overtake them.
            self._refused.add(number)
            return
        try:
            self._producer.produce(
                record.topic,
                record.value,
                record.key,
                record.partition,
                on_delivery=partial(self._delivered, number),
                headers=record.headers,
            )
        except KafkaException as error:
            self._failed(number, error.args[0])
        except BufferError:
            self._failed(number, KafkaError(KafkaError._QUEUE_FULL))

    def _delivered(self, number: int, error: KafkaError | None, _: object) -> None:
        with self._lock:
            if error:
                self._failed(number, error)
            else:
                del self._unconfirmed[number]

    def _failed(self, number: int, error: KafkaError) -> None:
        if error.code() == KafkaError.MSG_SIZE_TOO_LARGE and (lighter := self._unconfirmed[number].lighter):
            self._unconfirmed[number] = lighter
            self._produce(number)
        else:
            self._refused.add(number)
            self._problem = error.str()
