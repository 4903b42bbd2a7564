"""The background loop: reads Kafka, if there is any, moves waiting frames on, and checkpoints on time."""

import threading
import time
from collections import deque

import structlog

from driftsight.service.items import Mark
from driftsight.service.kafka.reader import KafkaReader
from driftsight.service.references import ReferenceFile
from driftsight.service.replica import Replica

TICK_SECONDS = 0.5
RETRY_SECONDS = 1.0
# Reading stops for a checkpoint, so slow ones, as of many streams to an object store, are spaced out.
WORK_PER_CHECKPOINT, LONGEST_INTERVAL_SECONDS = 4, 120

log = structlog.get_logger()


class NoKafka:
    """What a `KafkaReader` does, for a replica that reads no topic and so has all streams."""

    obstacle = None

    def __init__(self, replica: Replica) -> None:
        self._replica = replica
        self.start_anew()

    def read(self) -> None:
        time.sleep(0.1)

    def tick(self, _: float) -> None:
        self._replica.forward([Mark(at=time.time(), partitions={})])

    def checkpoint(self) -> None:
        self._replica.ledger.roster.checkpoint()

    def drain(self) -> None:
        pass

    def start_anew(self) -> None:
        self._replica.ledger.restore(lambda saved: True)

    def close(self) -> None:
        pass


class Worker:
    def __init__(self, replica: Replica, references: ReferenceFile) -> None:
        self._replica, self._references = replica, references
        self._reader = KafkaReader(replica) if replica.options.read_topics else NoKafka(replica)
        self._ticked = time.monotonic()
        self._checkpoint_seconds = deque([0.0], maxlen=2)
        self.saving = True

    @property
    def obstacle(self) -> str | None:
        """Why the service is not ready, if it is not."""
        return self._reader.obstacle or (None if self.saving else "state or results cannot be written")

    def run(self, stopping: threading.Event) -> None:
        try:
            while not stopping.is_set():
                try:
                    if not self.saving:  # Reading waits for a save, so the work at risk stays bounded.
                        self._checkpoint()
                        self._reader.read()
                    self.saving = True
                    self._cycle(stopping)
                except OSError as error:
                    self.saving = False
                    log.error("cannot save; retrying", error=str(error))
                    stopping.wait(RETRY_SECONDS)
            self._checkpoint()
        finally:
            self._reader.close()

    def _cycle(self, stopping: threading.Event) -> None:
        spacing = min(WORK_PER_CHECKPOINT * min(self._checkpoint_seconds), LONGEST_INTERVAL_SECONDS)
        deadline = time.monotonic() + max(self._replica.options.checkpoint_seconds, spacing)
        while not stopping.is_set():
            self._reader.read()
            if (passed := time.monotonic() - self._ticked) >= TICK_SECONDS:
                self._ticked += passed
                self._replica.ledger.catch_up()
                self._reader.tick(passed)
                self._follow_reference()
            if (start := time.monotonic()) >= deadline:
                self._checkpoint()
                self._checkpoint_seconds.append(time.monotonic() - start)
                return

    def _checkpoint(self) -> None:
        self._reader.checkpoint()
        self._replica.reporter.metrics.count_checkpoint()

    def _follow_reference(self) -> None:
        self._replica.reporter.metrics.set_refused(self._references.refused)
        if (newest := self._references.newest) is not self._replica.monitor:
            self._checkpoint()
            self._replica.swap(newest, self._reader.drain)
            log.info("reference swapped in", reference_id=newest.reference.id)
            self._reader.start_anew()
