"""`driftsight serve` as a child process, seen from outside as Prometheus sees it."""

import json
import os
import subprocess
import sys
import time
import urllib.request
from collections.abc import Callable
from pathlib import Path
from typing import Any, Self, TypeVar

from prometheus_client.parser import text_string_to_metric_families

from driftsight.errors import DriftsightError

T = TypeVar("T")

# A proxy from the environment cannot reach our loopback.
_direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))


class ServiceProcess:
    def __init__(self, log_file: Path, *arguments: object, **variables: str) -> None:
        self._log_file = log_file
        command = [sys.executable, "-m", "driftsight", "serve", "--port", "0", *map(str, arguments)]
        # Settings meant for the user's own deployment must not steer this one.
        environment = {
            name: value for name, value in os.environ.items() if not name.upper().startswith("DRIFTSIGHT_")
        }
        with log_file.open("wb") as log:
            self.process = subprocess.Popen(command, stdout=log, stderr=log, env=environment | variables)
        try:
            port = self.wait_for(lambda: self.events("serving"))[0]["port"]
        except BaseException:
            self.stop()
            raise
        self.url = f"http://127.0.0.1:{port}"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def stop(self) -> int:
        self.process.terminate()
        return self.process.wait()

    def events(self, name: str) -> list[dict[str, Any]]:
        lines = self._log_file.read_text().splitlines(keepends=True)
        entries = (json.loads(line) for line in lines if line.startswith("{") and line.endswith("\n"))
        return [entry for entry in entries if entry["event"] == name]

    def get(self, path: str) -> str:
        with _direct.open(self.url + path, timeout=30) as response:
            return str(response.read().decode())

    def scrape(self) -> str:
        return self.get("/metrics")

    def metrics(self) -> dict[tuple[str, str], float]:
        """Values by name and by stream, or reason, or else the empty string."""
        return {
            (sample.name, sample.labels.get("stream", sample.labels.get("reason", ""))): sample.value
            for family in text_string_to_metric_families(self.scrape())
            for sample in family.samples
        }

    def total(self, name: str) -> float:
        """Of `driftsight_<name>`, over all its labels."""
        samples = (
            sample for family in text_string_to_metric_families(self.scrape()) for sample in family.samples
        )
        return sum(sample.value for sample in samples if sample.name == f"driftsight_{name}")

    def wait_for(self, condition: Callable[[], T], seconds: float = 60) -> T:
        deadline = time.monotonic() + seconds
        while self.process.poll() is None and time.monotonic() < deadline:
            if result := condition():
                return result
            time.sleep(0.1)
        how = "did not answer in time" if self.process.poll() is None else "ended"
        raise DriftsightError(f"The service {how}. Its log ends:\n{self._log_file.read_text()[-1500:]}")
