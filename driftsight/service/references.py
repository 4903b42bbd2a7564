"""Watches the reference, on disk or in a bucket, and gets a new one ready while the old one serves."""

import threading
from pathlib import Path

import structlog

from driftsight.errors import DriftsightError, first_line
from driftsight.monitor.pipeline import Monitor
from driftsight.monitor.reference import Reference
from driftsight.service.storage import Bucket
from driftsight.settings import MonitorOptions
from driftsight.settings.formats import STORE_URL

LARGEST_DOWNLOAD_BYTES = 2**30

log = structlog.get_logger()


class _DownloadError(DriftsightError):
    """The store failed, which says nothing about the reference."""


class _OnDisk:
    look_seconds = 1

    def __init__(self, path: str) -> None:
        self._path = Path(path)

    def signature(self) -> object:
        status = self._path.stat()
        return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns

    def load(self) -> Reference:
        return Reference.load(self._path)


class _InBucket:
    look_seconds = 5  # Each look is a request, which the store bills.

    def __init__(self, url: str) -> None:
        if not (parts := STORE_URL.fullmatch(url)) or not parts["key"]:
            raise DriftsightError(
                "Give --reference as a file, or as s3://, gs://, az:// or abfs://BUCKET/KEY."
            )
        self._url, self._key = url, parts["key"]
        try:
            self._bucket = Bucket(parts["store"])
        except OSError as error:
            raise DriftsightError(f"Cannot read the reference {url}: {error}.") from None

    def signature(self) -> object:
        return self._bucket.version(self._key)

    def load(self) -> Reference:
        try:
            size, _ = self._bucket.version(self._key)
            if size > LARGEST_DOWNLOAD_BYTES:
                raise DriftsightError(f"{self._url} is over 1 GiB. Put so large a reference on a volume.")
            return Reference.load(self._url, self._bucket.read(self._key))
        except OSError as error:
            cause = "there is no such object" if isinstance(error, FileNotFoundError) else error
            raise _DownloadError(f"Cannot read the reference {self._url}: {cause}.") from None


class ReferenceFile:
    def __init__(self, location: str, options: MonitorOptions) -> None:
        self._source = _InBucket(location) if "://" in location else _OnDisk(location)
        self._options = {name: getattr(options, name) for name in MonitorOptions.model_fields}
        self._tried = self._signature()
        self.newest = Monitor(self._source.load(), **self._options)
        self.refused = False

    def watch(self, stopping: threading.Event) -> None:
        previous = self._tried
        while not stopping.wait(self._source.look_seconds):
            # A file that is still being copied has changed again by the next look.
            if (signature := self._signature()) == previous and signature != self._tried:
                self._tried = signature
                self._load()
            previous = signature

    def _load(self) -> None:
        try:
            reference, current = self._source.load(), self.newest.reference
            if reference.takes != current.takes:
                raise DriftsightError(
                    f"It takes {reference.takes}, and the traffic is {current.takes}. Restart to change that."
                )
            if reference.id != current.id:
                self.newest = Monitor(reference, **self._options)
            self.refused = False
        except Exception as error:  # Whatever is wrong with it, the old one must go on.
            self.refused = True
            if isinstance(error, _DownloadError):
                self._tried = None  # So that it is tried again as soon as it can be seen.
            log.error("reference refused", error=first_line(error), kept=self.newest.reference.id)

    def _signature(self) -> object:
        try:
            return self._source.signature()
        except OSError:
            return None
