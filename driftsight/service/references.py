"""Watches the reference's file, and gets a new one ready while the old one goes on serving."""

import threading
from pathlib import Path

import structlog

from driftsight.errors import DriftsightError, first_line
from driftsight.monitor.pipeline import Monitor
from driftsight.monitor.reference import Reference
from driftsight.settings import MonitorOptions

LOOK_SECONDS = 1

log = structlog.get_logger()


class ReferenceFile:
    def __init__(self, path: Path, options: MonitorOptions) -> None:
        self._path, self._options = (
            path,
            {name: getattr(options, name) for name in MonitorOptions.model_fields},
        )
        self._tried = self._signature()
        self.newest = Monitor(path, **self._options)
        self.refused = False

    def watch(self, stopping: threading.Event) -> None:
        previous = self._tried
        while not stopping.wait(LOOK_SECONDS):
            # A file that is still being copied has changed again by the next look.
            if (signature := self._signature()) == previous and signature != self._tried:
                self._tried = signature
                self._load()
            previous = signature

    def _load(self) -> None:
        try:
            reference, current = Reference.load(self._path), self.newest.reference
            if reference.takes != current.takes:
                raise DriftsightError(
                    f"It takes {reference.takes}, and the traffic is {current.takes}. Restart to change that."
                )
            if reference.id != current.id:
                self.newest = Monitor(reference, **self._options)
            self.refused = False
        except Exception as error:  # Whatever is wrong with it, the old one must go on.
            self.refused = True
            log.error("reference refused", error=first_line(error), kept=self.newest.reference.id)

    def _signature(self) -> tuple[int, ...] | None:
        try:
            status = self._path.stat()
        except OSError:
            return None
        return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
