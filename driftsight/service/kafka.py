"""The consumer group member: reads frames into the ledger, and commits only what the ledger has saved."""

import json
import time

import structlog
from confluent_kafka import Consumer, KafkaException, TopicPartition

from driftsight.errors import DriftsightError
from driftsight.features.frames import Frame
from driftsight.service.kafka_clients import open_client
from driftsight.service.ledger import Ledger
from driftsight.service.records import partition_name, read_record
from driftsight.service.state import Position
from driftsight.settings import ServeOptions

BATCH_RECORDS = 64
BATCH_BYTES = 16 * 2**20
WAIT_SECONDS = 0.1

log = structlog.get_logger()


class KafkaIntake:
    """For one thread. Rebalance callbacks run on it too, inside `poll`."""

    def __init__(self, topic: str, options: ServeOptions, ledger: Ledger) -> None:
        self._topic, self._ledger = topic, ledger
        self.connected = False
        self._batch: list[tuple[Frame, Position]] = []
        self._owned: set[int] = set()
        self._must_restore = False
        self._contested = False
        # Per partition: the first offset read since the last save, and the one after the last applied.
        self._unsaved_from: dict[int, int] = {}
        self._next: dict[int, int] = {}
        defaults = {
            "group.id": options.group,
            "enable.auto.commit": False,
            "auto.offset.reset": "earliest",
            # The defaults hold 64 MB ahead, and then rest for a second when that is used up.
            "queued.max.messages.kbytes": 16 * 1024,
            "fetch.queue.backoff.ms": 20,
            # A topic that is made after the start would otherwise go unseen for five minutes.
            "topic.metadata.refresh.interval.ms": 5000,
            "statistics.interval.ms": 500,
            "stats_cb": self._on_statistics,
        }
        if options.kafka.get("group.protocol") != "consumer":  # There, the broker sets it.
            defaults["session.timeout.ms"] = 10_000
        self._consumer = open_client(Consumer, options, defaults)
        self._consumer.subscribe(
            [topic], on_assign=self._on_assign, on_revoke=self._on_revoke, on_lost=self._on_lost
        )

    def read(self) -> None:
        """Read and apply one batch."""
        self._fill_batch()
        try:
            if self._must_restore:
                self._ledger.restore(lambda saved: not self._names(self._owned).isdisjoint(saved.offsets))
                self._must_restore = False
            self._ledger.ingest_records(self._batch)
        except OSError:
            self._rewind()
            raise
        for _, position in self._batch:
            self._next[_number(position)] = position.offset + 1
        contested, self._batch = self._contested and self._batch, []
        if contested:  # Save before the other replica takes the stream back, so that both get on.
            self.checkpoint()

    def checkpoint(self) -> None:
        self._contested = not self._ledger.checkpoint()
        if self._contested:
            self._rewind()
            return
        self._unsaved_from = {_number(position): position.offset for _, position in reversed(self._batch)}
        if self._next and self.connected:  # With no broker, a commit would block for a whole session.
            offsets = [TopicPartition(self._topic, *entry) for entry in self._next.items()]
            try:
                self._consumer.commit(offsets=offsets, asynchronous=False)
                self._next.clear()
            except KafkaException as error:  # The state is safe, so a replay would be passed over.
                log.warning("commit failed", error=error.args[0].str())

    def close(self) -> None:
        self._consumer.close()

    def _fill_batch(self) -> None:
        # One record at a time: `consume` could hand us records of a partition that it has just revoked.
        size, deadline = 0, time.monotonic() + WAIT_SECONDS
        while len(self._batch) < BATCH_RECORDS and size < BATCH_BYTES:
            record = self._consumer.poll(max(0, deadline - time.monotonic()))
            if record is None:
                return
            if error := record.error():
                if error.fatal():
                    raise DriftsightError(f"Kafka: {error.str()}")
                log.warning("kafka error", error=error.str())
                return
            frame, position = read_record(record)
            self.connected = True
            self._batch.append((frame, position))
            self._unsaved_from.setdefault(_number(position), position.offset)
            size += len(record)

    def _rewind(self) -> None:
        """Read again all since the last save. Streams pass over what they already hold."""
        self._batch = []
        for partition, offset in self._unsaved_from.items():
            self._next.pop(partition, None)
            self._consumer.seek(TopicPartition(self._topic, partition, offset))

    def _on_assign(self, _: Consumer, partitions: list[TopicPartition]) -> None:
        self._owned |= {entry.partition for entry in partitions}
        self._must_restore = True
        log.info("partitions assigned", partitions=sorted(self._owned))

    def _on_revoke(self, consumer: Consumer, partitions: list[TopicPartition]) -> None:
        try:
            self.checkpoint()
        except OSError as error:
            log.error("checkpoint failed; the next owner reads these records again", error=str(error))
        self._on_lost(consumer, partitions)

    def _on_lost(self, _: Consumer, partitions: list[TopicPartition]) -> None:
        gone = {entry.partition for entry in partitions}
        self._owned -= gone
        self._ledger.release(lambda saved: not self._names(gone).isdisjoint(saved.offsets))
        for partition in gone:
            self._unsaved_from.pop(partition, None)
            self._next.pop(partition, None)
        # A released stream may also have had unsaved frames from a partition that stays.
        self._rewind()
        self._must_restore = bool(self._owned)
        log.info("partitions given up", partitions=sorted(gone))

    def _on_statistics(self, statistics: str) -> None:
        self.connected = any(broker["state"] == "UP" for broker in json.loads(statistics)["brokers"].values())

    def _names(self, partitions: set[int]) -> set[str]:
        return {partition_name(self._topic, partition) for partition in partitions}


def _number(position: Position) -> int:
    return int(position.partition.rpartition("/")[2])
