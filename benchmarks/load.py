"""500 streams at five times a replica's capacity. Usage: python -m benchmarks.load DATA [MINUTES [WAY...]]"""

import asyncio
import itertools
import sys
import tempfile
import threading
import time
from collections import Counter
from pathlib import Path

from benchmarks.common import driftsight, hardware, print_table
from benchmarks.replicas import Deployment

STREAMS, OVERLOAD, CONNECTIONS = 500, 5, 300
# The mock broker keeps 5 MB of each, which makes about 20 seconds of this traffic.
PARTITIONS = 64
BUSY = [f"busy-{number}" for number in range(STREAMS // 10)]
QUIET = [f"quiet-{number}" for number in range(STREAMS - len(BUSY))]


def traffic(frames):
    """A tenth of the streams send nine tenths of the frames."""
    busy, quiet = itertools.cycle(BUSY), itertools.cycle(QUIET)
    for number, frame in enumerate(itertools.cycle(frames)):
        yield next(busy if number % 10 else quiet), frame


def paced(records, rate, seconds):
    """Yields how long to wait for each record, and the record."""
    start = time.monotonic()
    for number, record in enumerate(itertools.islice(records, int(rate * seconds))):
        yield max(0, start + number / rate - time.monotonic()), record


def over_kafka(deployment, schedule, sent):
    for pause, (stream, frame) in schedule:
        time.sleep(pause * (pause > 0.005))
        deployment.produce(stream, frame, keyed=True)
        sent[stream] += 1


def over_http(deployment, schedule, sent):
    """As a logger does, it drops a frame that is refused, or that finds no free connection."""
    port, queue = int(deployment.replicas[0].url.rpartition(":")[2]), asyncio.Queue(CONNECTIONS)

    async def post():
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        while True:
            stream, frame = await queue.get()
            head = (
                f"POST /?stream={stream} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(frame)}\r\n\r\n"
            )
            writer.write(head.encode() + frame)
            sent[stream] += 1
            answer = await reader.readuntil(b"\r\n\r\n")
            await reader.readexactly(int(answer.partition(b"content-length:")[2].split()[0]))

    async def feed():
        async with asyncio.TaskGroup() as group:
            connections = [group.create_task(post()) for _ in range(CONNECTIONS)]
            for pause, record in schedule:
                await asyncio.sleep(pause * (pause > 0.005))
                if not queue.full():
                    queue.put_nowait(record)
            for connection in connections:
                connection.cancel()

    asyncio.run(feed())


WAYS = {
    "kafka": (over_kafka, []),
    "sampled": (over_kafka, ["--max-lag", "10s"]),
    "http": (over_http, []),
}


def capacity(reference, folder, frames):
    with Deployment(reference, folder, PARTITIONS) as deployment:
        records = traffic(frames)
        deployment.work_off(itertools.islice(records, 10 * STREAMS), keyed=True)
        start = time.monotonic()
        deployment.work_off(itertools.islice(records, 20 * STREAMS), keyed=True)
        return 20 * STREAMS / (time.monotonic() - start)


def overload(way, reference, folder, frames, rate, minutes):
    (send, flags), sent, memory, lags = WAYS[way], Counter(), [], []
    with Deployment(reference, folder, PARTITIONS, flags=flags) as deployment:
        [service], start = deployment.replicas, time.monotonic()
        sender = threading.Thread(
            target=send, args=(deployment, paced(traffic(frames), rate, 60 * minutes), sent)
        )
        sender.start()
        for step in range(1, 21):
            time.sleep(max(0, start + step * 3 * minutes - time.monotonic()))
            metrics = service.metrics()
            memory.append(metrics["process_resident_memory_bytes", ""] / 1e6)
            lags += [value for (name, _), value in metrics.items() if name == "driftsight_kafka_lag_seconds"]
        sender.join()
        seconds = time.monotonic() - start

        def judged(streams):
            scored = sum(metrics.get(("driftsight_frames_total", stream), 0) for stream in streams)
            return f"{scored / sum(sent[stream] for stream in streams):.0%}"

        shed = ("expired_records", "sampled_out_messages", "busy_requests")
        return [
            way,
            f"{sent.total() / seconds:,.0f}",
            f"{service.total('frames_total') / seconds:,.0f}",
            " / ".join(f"{memory[step - 1]:.0f}" for step in (2, 4, 10, 15, 20)),
            f"{max(lags):.0f}",
            judged(QUIET),
            judged(BUSY),
            " / ".join(f"{service.total(f'{name}_total'):,.0f}" for name in shed),
        ]


if __name__ == "__main__":
    data, minutes, ways = Path(sys.argv[1]), float(sys.argv[2]) if sys.argv[2:] else 10, sys.argv[3:] or WAYS
    photos = [path.read_bytes() for path in sorted((data / "scenes/traffic").glob("*/*"))]
    with tempfile.TemporaryDirectory() as scratch:
        fitted = Path(scratch) / "scenes.ref"
        driftsight("fit", data / "scenes/reference", "--out", fitted)
        most = capacity(fitted, Path(scratch), photos)
        print(f"{hardware()}; one replica with one thread judges {most:.0f} frames a second\n", flush=True)
        header = ["Way", "Sent/s", "Judged/s", "MB at 10/20/50/75/100% of the time", "Most lag, s"]
        header += ["Of quiet streams", "Of busy streams", "Expired / sampled out / 503"]
        print_table(
            header, (overload(way, fitted, Path(scratch), photos, OVERLOAD * most, minutes) for way in ways)
        )
