"""What a frame costs with one replica and with two. Usage: python -m benchmarks.replicas DATA"""

import random
import statistics
import sys
import tempfile
import time
import zlib
from contextlib import ExitStack
from pathlib import Path

from confluent_kafka import Consumer, Producer, TopicPartition

from benchmarks.common import driftsight, hardware, print_table
from benchmarks.speed import write_full_hd
from driftsight.demo.process import ServiceProcess
from tests.rigs.cluster import Cluster

ROUNDS, PARTITIONS, STREAMS = 3, 32, 50
# Of the 5 MB that the mock broker keeps of each partition.
BYTES_IN_FLIGHT = 3 * 2**20


class Deployment(ExitStack):
    """A broker, and replicas with one thread each."""

    def __init__(self, reference, folder, partitions, replicas=1, flags=()):
        super().__init__()
        folder, cluster = Path(tempfile.mkdtemp(dir=folder)), self.enter_context(Cluster())
        for topic in ("frames", "features", "results"):
            cluster.create_topic(topic, partitions)
        self._producer, self._partitions = (
            Producer({"bootstrap.servers": cluster.address, "log_level": 0}),
            partitions,
        )
        self._watcher = Consumer({"bootstrap.servers": cluster.address, "group.id": "driftsight"})
        self.callback(self._watcher.close)
        self._chance = random.Random(0)
        flags = [*flags, "--reference", reference, "--state", folder / "state", "--threads", 1]
        flags += ["--brokers", cluster.address, "--topic", "frames", "--results-topic", "results"]
        self.replicas = [
            self.enter_context(ServiceProcess(folder / f"{n}.log", *flags)) for n in range(replicas)
        ]
        for replica in self.replicas:
            replica.wait_for(lambda replica=replica: self._share(replica) == partitions // replicas)

    def produce(self, stream, frame, keyed):
        naming = {"key": stream} if keyed else {"headers": {"x-stream": stream}}
        number = zlib.crc32(stream.encode()) if keyed else self._chance.getrandbits(32)
        self._producer.produce("frames", frame, partition=number % self._partitions, **naming)
        self._producer.poll(0)
        return number % self._partitions

    def work_off(self, records, keyed):
        """Returns the replicas' CPU seconds per frame. Scraping costs CPU too, so it is done sparingly."""
        (cpu_before, before), sent, in_flight = self._progress(), 0, [0] * self._partitions
        for stream, frame in records:
            in_flight[self.produce(stream, frame, keyed)] += len(frame)
            sent += 1
            if max(in_flight) > BYTES_IN_FLIGHT:
                self._await_reading()
                in_flight = [0] * self._partitions
        self._await_reading()
        self.replicas[0].wait_for(lambda: time.sleep(1) or self._progress()[1] == before + sent)
        return (self._progress()[0] - cpu_before) / sent

    def _await_reading(self):
        self._producer.flush()
        partitions = [TopicPartition("frames", number) for number in range(self._partitions)]
        ends = [self._watcher.get_watermark_offsets(partition)[1] for partition in partitions]
        self.replicas[0].wait_for(
            lambda: [max(0, entry.offset) for entry in self._watcher.committed(partitions)] == ends, 600
        )

    def _progress(self):
        metrics = [entry for replica in self.replicas for entry in replica.metrics().items()]
        names = ("process_cpu_seconds_total", "driftsight_frames_total")
        return [sum(value for (name, _), value in metrics if name == wanted) for wanted in names]

    def _share(self, replica):
        events = replica.events("partitions assigned")
        return sum(name.startswith("frames/") for name in events[-1]["partitions"]) if events else 0


def named(frames, streams, count):
    return ((f"camera-{n % streams}", frames[n % len(frames)]) for n in range(count))


def compare(title, reference, folder, frames, count):
    """Each stream is spread over all partitions. The two deployments take turns."""
    relayed = ["--features-topic", "features"]
    with (
        Deployment(reference, folder, PARTITIONS) as one,
        Deployment(reference, folder, PARTITIONS, 2, relayed) as two,
    ):
        rounds = [
            [deployment.work_off(named(frames, STREAMS, count), keyed=False) for deployment in (one, two)]
            for _ in range(1 + ROUNDS)
        ]
    alone, together = (1 / statistics.median(costs) for costs in zip(*rounds[1:], strict=True))
    return [title, f"{alone:.0f}", f"{together:.0f}", f"{together / alone - 1:+.1%}"]


def main(data, folder):
    photos, rng = sorted((data / "coco/images").iterdir()), random.Random(0)
    write_full_hd(folder / "healthy", photos, 400, rng)
    large = [file.read_bytes() for file in write_full_hd(folder / "traffic", photos, 100, rng)]
    small = [path.read_bytes() for path in sorted((data / "scenes/traffic").glob("*/*"))]
    driftsight("fit", folder / "healthy", "--out", folder / "large.ref")
    driftsight("fit", data / "scenes/reference", "--out", folder / "small.ref")
    rows = [
        compare("Full-HD JPEGs", folder / "large.ref", folder, large, 2500),
        compare("150x150 JPEGs", folder / "small.ref", folder, small, 6000),
    ]
    print_table(["Frames per CPU-second", "One replica", "Two, with a features topic", "Change"], rows)


if __name__ == "__main__":
    print(hardware())
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]), Path(scratch))
