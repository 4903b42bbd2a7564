"""Brings the book's request to the target, however often that fails and whichever replica dies."""

import secrets
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import timedelta
from functools import partial

import structlog

from driftsight.errors import DriftsightError, first_line
from driftsight.service.retraining.book import Book, Page
from driftsight.service.retraining.metrics import RetrainingMetrics
from driftsight.service.retraining.request import RetrainingRequest
from driftsight.service.retraining.targets import Target

LOOK_SECONDS = 5
FIRST_RETRY_SECONDS, MOST_DOUBLINGS = 1, 9
# Beyond the time limit, before an attempt is taken to have died with its replica.
GRACE_SECONDS = 2

log = structlog.get_logger()


class Courier:
    """Each replica has one. An attempt is entered in the book first, so that one is under way at a time."""

    def __init__(self, book: Book, target: Target, metrics: RetrainingMetrics, timeout: timedelta) -> None:
        self._book, self._target, self._metrics = book, target, metrics
        self._attempt_seconds = timeout.total_seconds() + GRACE_SECONDS
        self._woken, self._stopping = threading.Event(), False
        # If the book cannot be told, it must not be sent again from here.
        self._taken: RetrainingRequest | None = None

    def wake(self) -> None:
        self._woken.set()

    @contextmanager
    def running(self) -> Iterator[None]:
        thread = threading.Thread(target=self._run, name="courier", daemon=True)
        thread.start()
        try:
            yield
        finally:
            self._stopping = True
            self.wake()
            thread.join(self._attempt_seconds)

    def step(self) -> float:
        """Make an attempt if one is due. Returns the seconds until the next look, or raises `OSError`."""
        page = self._book.read()
        self._metrics.pending.set(bool(page.pending))
        if not (request := page.pending):
            return LOOK_SECONDS
        if request == self._taken:
            self._enter(request, delivered=time.time())
        elif (wait := page.next_attempt - time.time()) > 0:
            return min(wait, LOOK_SECONDS)
        elif begun := self._book.change(partial(self._begin, secrets.token_hex(8))):
            self._attempt(begun)
        return 0

    def _run(self) -> None:
        while not self._stopping:
            try:
                rest = self.step()
            except Exception as error:  # No request must wait for a thread that has died.
                self._metrics.failures.inc()
                log.error("cannot use the record of retraining requests", error=first_line(error))
                rest = LOOK_SECONDS
            if self._woken.wait(rest):
                self._woken.clear()

    def _begin(self, attempt_id: str, page: Page) -> Page | None:
        if page.attempt_id == attempt_id:  # Entered, but overtaken by a replica that then gave way.
            return page
        if not page.pending or page.next_attempt > time.time():
            return None
        until = time.time() + self._attempt_seconds
        return replace(page, attempts=page.attempts + 1, attempt_id=attempt_id, next_attempt=until)

    def _attempt(self, page: Page) -> None:
        assert page.request
        noted = log.bind(idempotency_key=page.request.idempotency_key, attempt=page.attempts)
        try:
            self._target(page.request)
        except (OSError, DriftsightError) as error:
            rest = FIRST_RETRY_SECONDS * 2 ** min(page.attempts - 1, MOST_DOUBLINGS)
            self._metrics.failures.inc()
            noted.error("retraining request failed", error=first_line(error), retry_in_seconds=rest)
            self._enter(page.request, next_attempt=time.time() + rest)
        else:
            self._taken = page.request
            self._metrics.requests.inc()
            noted.warning("retraining request delivered")
            self._enter(page.request, delivered=time.time())

    def _enter(
        self, request: RetrainingRequest, delivered: float | None = None, next_attempt: float = 0
    ) -> None:
        self._book.change(
            lambda page: (
                replace(page, delivered=delivered, next_attempt=next_attempt)
                if page.pending == request
                else None
            )
        )
