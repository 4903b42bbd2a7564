"""Streams' saved state, kept so that a former owner can never overwrite its successor.

Each stream has a folder of numbered files. An owner reserves the next number, writes to that file alone,
and counts a save only if no higher number exists afterwards. Readers take the highest file with content.
"""

import hashlib
import json
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Literal, NamedTuple

import structlog
from pydantic import TypeAdapter

from driftsight.monitor.streams import StreamState
from driftsight.service.storage import Storage

log = structlog.get_logger()


class Position(NamedTuple):
    """Where a Kafka record stood."""

    partition: str
    offset: int
    timestamp: int


@dataclass
class SavedStream:
    state: StreamState
    # For each "topic/partition", the last offset and the latest timestamp that the state covers.
    offsets: dict[str, tuple[int, int]] = field(default_factory=dict)
    last_seen: float = 0.0
    version: Literal[1] = 1

    def covers(self, position: Position) -> bool:
        # A topic that was made anew reuses offsets; its records' later times give it away.
        offset, timestamp = self.offsets.get(position.partition, (-1, 0))
        return position.offset <= offset and position.timestamp <= timestamp

    def advance(self, position: Position) -> None:
        _, timestamp = self.offsets.get(position.partition, (-1, position.timestamp))
        self.offsets[position.partition] = (position.offset, max(timestamp, position.timestamp))

    def to_json(self) -> bytes:
        return _FORMAT.dump_json(self)


_FORMAT = TypeAdapter(SavedStream)


class StateStore:
    def __init__(self, storage: Storage, group: str, reference_id: str) -> None:
        self._storage, self._reference_id = storage, reference_id
        self._prefix = f"{reference_id}/{_safe_name(group)}"

    def check_writable(self) -> None:
        self._storage.write(f"{self._prefix}/writable", b"")

    def read_all(self) -> list[SavedStream]:
        folders: dict[str, dict[int, int]] = defaultdict(dict)
        for path, size in self._files(self._prefix).items():
            folders[str(path.parent)][int(path.stem)] = size
        return [saved for folder, sizes in folders.items() if (saved := self._read_latest(folder, sizes))]

    def claim(self, stream: str) -> tuple[int, SavedStream]:
        """Become the stream's owner. Returns the number to save under, and the state so far."""
        folder = self._folder(stream)
        while True:
            epoch = max(self._epochs(folder), default=0) + 1
            with suppress(FileExistsError):
                self._storage.reserve(_key(folder, epoch))
                break
        # Read only now: any save that its writer took for good came before the reservation.
        saved = self._read_latest(folder, self._epochs(folder))
        return epoch, saved or SavedStream(StreamState(stream, self._reference_id))

    def save(self, stream: str, epoch: int, data: bytes) -> bool:
        """False if someone else has claimed the stream since."""
        folder = self._folder(stream)
        if max(self._epochs(folder), default=epoch) > epoch:
            return False
        self._storage.write(_key(folder, epoch), data)
        epochs = self._epochs(folder)
        if max(epochs, default=epoch) > epoch:
            return False
        for older in epochs.keys() - {epoch}:
            self._storage.delete(_key(folder, older))
        return True

    def _folder(self, stream: str) -> str:
        return f"{self._prefix}/{_safe_name(stream)}"

    def _files(self, prefix: str) -> dict[PurePosixPath, int]:
        sizes = {PurePosixPath(key): size for key, size in self._storage.sizes(prefix).items()}
        return {path: size for path, size in sizes.items() if path.stem.isdecimal()}

    def _epochs(self, folder: str) -> dict[int, int]:
        return {int(path.stem): size for path, size in self._files(folder).items()}

    def _read_latest(self, folder: str, sizes: dict[int, int]) -> SavedStream | None:
        written = [epoch for epoch, size in sizes.items() if size]
        if not written:
            return None
        key = _key(folder, max(written))
        try:
            data = self._storage.read(key)
        except FileNotFoundError:  # A later owner has saved and cleared up since the listing.
            return self._read_latest(folder, self._epochs(folder))
        try:
            return _FORMAT.validate_json(data)
        except ValueError:
            if _is_newer(data):
                raise OSError(f"{key} is from a newer driftsight") from None
        # One stream's loss must not stop the others.
        self._storage.write(f"{key}.damaged", data)
        log.error("state is damaged; its stream starts anew", kept_as=f"{key}.damaged")
        return None


def _is_newer(data: bytes) -> bool:
    try:
        return bool(json.loads(data)["version"] > SavedStream.version)
    except (ValueError, KeyError, TypeError):
        return False


def _key(folder: str, epoch: int) -> str:
    return f"{folder}/{epoch}.json"


def _safe_name(name: str) -> str:
    """Names come from outside, so they never become paths."""
    return hashlib.sha256(name.encode()).hexdigest()[:24]
