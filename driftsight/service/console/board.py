"""Joins this replica's streams with the others'. Like the gauges, it never takes the ledger's lock."""

import socket
import threading
import time
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace

from driftsight.monitor.results import iso_time
from driftsight.reports.amounts import counted, span
from driftsight.reports.console.streams import absent_row, detail_of, row_of
from driftsight.reports.console.view import Detail, Fact, Overview, Row, Trouble
from driftsight.service.console.digests import Digest, Digests
from driftsight.service.console.health import Health
from driftsight.service.replica import Replica
from driftsight.service.streams.state import SavedStream
from driftsight.service.worker import Worker

TICK_SECONDS = 3
# However many people look, the store is read no more often; and none of them waits for it any longer.
REREAD_SECONDS, PATIENCE_SECONDS = 2, 2

UNREADABLE = Trouble(
    "The state cannot be read", "Other replicas' streams are missing here, or out of date.", grave=True
)


class Board:
    def __init__(self, replica: Replica, worker: Worker) -> None:
        self._replica, metrics = replica, replica.reporter.metrics
        self._worker, self._health = worker, Health(metrics, worker)
        self._digests = Digests(replica.storage, metrics.model, replica.options.group)
        self._shared_urgent: tuple[str | None, set[str]] | None = None
        self._others: list[Digest] = []
        self._reader, self._lock = ThreadPoolExecutor(1, "console"), threading.Lock()
        self._reading: Future[list[Digest]] | None = None
        self._read_at = 0.0

    def keep_sharing(self, stopping: threading.Event) -> None:
        while not stopping.is_set():
            self.share()
            stopping.wait(TICK_SECONDS)
        with suppress(OSError):
            self._digests.withdraw()

    def share(self) -> None:
        self._health.remember()
        owned = self._replica.ledger.roster.streams.copy()
        # Whoever is paged for these must find them at the first look.
        urgent = (
            self._worker.obstacle,
            {name for name, one in owned.items() if one.saved.state.watch.alarm.raised},
        )
        with suppress(OSError):  # The worker reports a store that fails, and the others see a late digest.
            if self._digests.is_wanted() or urgent != self._shared_urgent:
                self._digests.publish(self._own())
                self._shared_urgent = urgent

    def overview(self) -> Overview:
        readable, own = self._read_others(), self._own()
        reference, others = self._replica.monitor.reference, self._others
        alive = [digest for digest in others if self._digests.is_current(digest)]
        # A stream that has moved is in two digests for a while. Its owner has seen the later frame.
        listed = (row for digest in (*alive, own) for row in digest.streams)
        rows = {row.name: row for row in sorted(listed, key=lambda row: row.last_frame or "")}
        troubles = own.troubles + [UNREADABLE] * (not readable)
        for digest in sorted(others, key=lambda digest: digest.age):
            if self._digests.is_current(digest):
                troubles += [replace(one, title=f"{one.title}, on {digest.host}") for one in digest.troubles]
            elif orphans := {row.name: row for row in digest.streams if row.name not in rows}:
                rows |= orphans
                troubles.append(_gone(digest, len(orphans)))
        rows |= {name: absent_row(name, "waiting") for name in reference.named_streams if name not in rows}
        topic = self._replica.options.topic
        return Overview(
            title=self._replica.reporter.metrics.model,
            origin=f"{counted(len(alive) + 1, 'replica')}, reference {reference.id}",
            time=iso_time(own.time),
            streams=list(rows.values()),
            troubles=sorted(troubles, key=lambda trouble: not trouble.grave),
            hint=f"The monitor reads the topic {topic}, where no usable frame has come yet." if topic else "",
            sample_file="frame.jpg" if reference.contents.encoder else "embedding.npy",
        ).worst_first()

    def detail(self, name: str) -> Detail | None:
        """Raises `OSError` if the stream is another replica's, and its state cannot be read."""
        replica, reference = self._replica, self._replica.monitor.reference
        owned = replica.ledger.roster.streams.get(name)
        saved = owned.saved if owned else None
        host = self._later_owner(name, saved.last_seen if saved else 0)
        if saved is None or host:
            saved = replica.states.peek(name)
        if saved is None:
            known = name in reference.named_streams
            return detail_of(absent_row(name, "waiting"), None, live=True) if known else None
        detail = detail_of(self._row(saved), saved.state, live=True)
        if saved.advice.grounds(saved.state, replica.options.silent_after):
            detail.facts.insert(0, Fact("Retraining", "advised"))
        if self._others:  # `driftsight baseline` must talk to that one.
            detail.facts.append(Fact("Replica", host or socket.gethostname()))
        if reference.contents.encoder and not replica.options.thumbnails:
            detail.frames_note = "Start the service with --thumbnails to see the pictures here."
        return detail

    def _later_owner(self, name: str, last_seen: float) -> str | None:
        """The host of the other replica that has had the stream's last frame, if one has."""
        seen = (
            (row.last_frame or "", digest.host)
            for digest in self._others
            for row in digest.streams
            if row.name == name
        )
        last_frame, host = max(seen, default=("", None))
        return host if last_frame > iso_time(last_seen) else None

    def _own(self) -> Digest:
        owned = list(self._replica.ledger.roster.streams.values())
        return Digest.of_now([self._row(one.saved) for one in owned], list(self._health.troubles()))

    def _row(self, saved: SavedStream) -> Row:
        silent = time.time() - saved.last_seen > saved.state.pauses.limit(self._replica.options.silent_after)
        return row_of(saved.state, self._replica.ledger.fleet, saved.last_seen, silent)

    def _read_others(self) -> bool:
        with self._lock:
            is_old = time.monotonic() - self._read_at > REREAD_SECONDS
            if self._reading is None or (self._reading.done() and is_old):
                self._reading, self._read_at = self._reader.submit(self._digests.look), time.monotonic()
            reading = self._reading
        try:
            self._others = reading.result(PATIENCE_SECONDS)
        except OSError:  # A timeout is one too.
            return False
        return True


def _gone(digest: Digest, streams: int) -> Trouble:
    text = f"What is shown of its {counted(streams, 'stream')} is {span(digest.age)} old."
    return Trouble(f"The replica on {digest.host} has stopped reporting", text, grave=True)
