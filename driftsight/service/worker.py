"""The background loop: reads Kafka, if there is any, and checkpoints on time."""

import threading
import time

import structlog

from driftsight.service.kafka import KafkaIntake
from driftsight.service.ledger import Ledger

RETRY_SECONDS = 1.0

log = structlog.get_logger()


class Worker:
    def __init__(self, ledger: Ledger, kafka: KafkaIntake | None, checkpoint_seconds: float) -> None:
        self._kafka, self._interval = kafka, checkpoint_seconds
        self._checkpoint = kafka.checkpoint if kafka else ledger.checkpoint
        self._stopping = threading.Event()
        self.saving = True

    @property
    def obstacle(self) -> str | None:
        """Why the service is not ready, if it is not."""
        if not self.saving:
            return "state or results cannot be written"
        return "no Kafka broker answers" if self._kafka and not self._kafka.connected else None

    def run(self) -> None:
        try:
            while not self._stopping.is_set():
                try:
                    self._cycle()
                    self.saving = True
                except OSError as error:
                    self.saving = False
                    log.error("cannot save; retrying", error=str(error))
                    self._stopping.wait(RETRY_SECONDS)
            self._checkpoint()
        finally:
            if self._kafka:
                self._kafka.close()

    def stop(self) -> None:
        self._stopping.set()

    def _cycle(self) -> None:
        if not self.saving:
            # Nothing more is read until a save succeeds, so memory and the work at risk stay bounded.
            self._checkpoint()
        deadline = time.monotonic() + self._interval * self.saving
        while not self._stopping.is_set():
            if self._kafka:
                self._kafka.read()
            else:
                self._stopping.wait(deadline - time.monotonic())
            if time.monotonic() >= deadline:
                self._checkpoint()
                return
