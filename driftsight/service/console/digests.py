"""How replicas show each other their streams: each keeps one digest in `--state`.

So a console reads a blob per replica, and never one per stream. Digests are renewed once a minute, and
every few seconds while a mark says that someone looks.
"""

import secrets
import socket
import time
from contextlib import suppress
from dataclasses import dataclass

from pydantic import TypeAdapter

from driftsight.reports.console.view import Row, Trouble
from driftsight.service.storage import Storage
from driftsight.service.streams.state import safe_name

UNWATCHED_SECONDS = 60
# A digest that is this old is of a replica that has died or is cut off. Its streams are shown for a while.
OVERDUE_SECONDS, FORGOTTEN_SECONDS = 3 * UNWATCHED_SECONDS, 3600


@dataclass
class Digest:
    host: str
    time: float
    streams: list[Row]
    troubles: list[Trouble]

    @classmethod
    def of_now(cls, streams: list[Row], troubles: list[Trouble]) -> "Digest":
        return cls(socket.gethostname(), time.time(), streams, troubles)

    @property
    def age(self) -> float:
        return time.time() - self.time


_FORMAT = TypeAdapter(Digest)


class Digests:
    """Methods raise `OSError` when the store fails."""

    def __init__(self, storage: Storage, model: str, group: str) -> None:
        # Not under the reference's id: a replica that is stuck on an old reference must show too.
        self._storage, self._folder = storage, f"console/{safe_name(f'{model}/{group}')}"
        self._own, self._mark = f"{self._folder}/{secrets.token_hex(8)}.json", f"{self._folder}.watched"
        self._published = float("-inf")
        self._last_mark = b""

    def is_wanted(self) -> bool:
        """The mark changes with each look, so replicas need not agree on the time."""
        former = self._last_mark
        with suppress(FileNotFoundError):
            self._last_mark = self._storage.read(self._mark)
        return self._last_mark != former or time.monotonic() - self._published >= UNWATCHED_SECONDS

    def publish(self, digest: Digest) -> None:
        self._storage.write(self._own, _FORMAT.dump_json(digest))
        if self._published < 0:  # Else each crash would leave a digest until someone looks.
            self._read_others()
        self._published = time.monotonic()

    def withdraw(self) -> None:
        self._storage.delete(self._own)

    def look(self) -> list[Digest]:
        """The other replicas' digests, which this also asks them to renew."""
        others = self._read_others()
        if any(digest.age < OVERDUE_SECONDS for digest in others):
            self._storage.write(self._mark, secrets.token_bytes(8))
        return others

    def _read_others(self) -> list[Digest]:
        found = []
        for key in sorted(self._storage.sizes(self._folder).keys() - {self._own}):
            try:
                digest = _FORMAT.validate_json(self._storage.read(key))
            except (FileNotFoundError, ValueError):  # Just withdrawn, or of another version.
                continue
            if digest.age < FORGOTTEN_SECONDS:
                found.append(digest)
            else:
                self._storage.delete(key)
        return found
