"""What the console costs a replica with 500 streams, alone and beside nine more such replicas."""

import copy
import statistics
import tempfile
import time
import urllib.request
from pathlib import Path

import numpy as np

from driftsight import Monitor, fit
from driftsight.demo.process import ServiceProcess
from driftsight.monitor.fleet import Fleet
from driftsight.monitor.journal import WINDOWS_KEPT
from driftsight.monitor.streams import StreamState
from driftsight.reports.console.streams import row_of
from driftsight.service.console.digests import Digest, Digests
from driftsight.service.storage import Folder
from driftsight.service.streams.state import SavedStream, StateStore

STREAMS, OTHER_REPLICAS, WINDOW, REQUESTS = 500, 9, 20, 30
ROUTES = ("/", "/v1/console", "/v1/console/stream?name=gate-0")


def full_state(monitor: Monitor, rng: np.random.Generator) -> StreamState:
    states: dict[str, StreamState] = {}
    list(monitor.scan(rng.normal(size=(WINDOWS_KEPT * WINDOW, 16)), streams=states))
    return states["default"]


def renamed(state: StreamState, name: str, rng: np.random.Generator) -> StreamState:
    """With its windows shuffled, or the answer would pack far better than a real one."""
    state = copy.copy(state)
    state.stream, state.journal = name, copy.copy(state.journal)
    state.journal.windows = [state.journal.windows[place] for place in rng.permutation(WINDOWS_KEPT)]
    return state


def measure(service: ServiceProcess, route: str) -> str:
    request = urllib.request.Request(service.url + route, headers={"Accept-Encoding": "gzip"})
    seconds = []
    for _ in range(REQUESTS):
        start = time.perf_counter()
        with urllib.request.urlopen(request) as response:
            size = len(response.read())
        seconds.append(time.perf_counter() - start)
    return f"{route}: median {1000 * statistics.median(seconds):.1f} ms, {size / 1000:.0f} kB"


def main(folder: Path) -> None:
    rng, storage = np.random.default_rng(0), Folder(folder / "state")
    fit(rng.normal(size=(500, 16)), window=WINDOW).save(folder / "gate.ref")
    monitor = Monitor(folder / "gate.ref")
    state, fleet = full_state(monitor, rng), Fleet(monitor.reference, monitor.options, ())
    store = StateStore(storage, "driftsight", monitor.reference)
    for name in (f"gate-{number}" for number in range(STREAMS)):
        store.save(name, 1, SavedStream(renamed(state, name, rng), last_seen=time.time()).to_json())

    with ServiceProcess(
        folder / "log", "--reference", folder / "gate.ref", "--state", folder / "state"
    ) as service:
        print(f"{STREAMS} streams", *(measure(service, route) for route in ROUTES), sep="\n  ")
        for replica in range(OTHER_REPLICAS):
            states = [renamed(state, f"yard-{replica}-{number}", rng) for number in range(STREAMS)]
            start = time.process_time()
            rows = [row_of(each, fleet, time.time(), silent=False) for each in states]
            Digests(storage, "gate", "driftsight").publish(Digest("", rows, []))
            if replica == 0:
                cost, size = time.process_time() - start, max(storage.sizes("console").values())
                print(f"A digest: {1000 * cost:.0f} ms of CPU, {size / 1000:.0f} kB")
        time.sleep(3)
        print(f"{STREAMS * (OTHER_REPLICAS + 1)} streams", measure(service, ROUTES[1]), sep="\n  ")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name))
