import csv
import re
import subprocess
import sys
from contextlib import closing, contextmanager
from http.client import HTTPConnection

import numpy as np
from typer.testing import CliRunner

from driftsight.cli import app

START = 1_770_000_000


def command(*arguments, **variables):
    """In this process, which spares the imports. A `DriftsightError` is raised."""
    return CliRunner().invoke(app, list(map(str, arguments)), env=variables, catch_exceptions=False)


def reading(topics):
    return ["--brokers", topics.address, "--topic", topics.frames]


def produce(topics, messages, to="frames", seconds=None):
    """Over the partitions at random, a second apart unless `seconds` gives each one's time."""
    partitions = np.random.default_rng(0).integers(4, size=len(messages)).tolist()
    for index, sent in enumerate(messages):
        timestamp = round(1000 * (START + (seconds[index] if seconds else index)))
        options = {"headers": sent.record_headers(), "partition": partitions[index], "timestamp": timestamp}
        topics.producer.produce(topics.name(to), sent.value, sent.key, **options)
    assert topics.producer.flush(10) == 0


def rows_of(folder):
    with (folder / "driftsight.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


@contextmanager
def started(*arguments):
    """A real process, once it waits for traffic, with the line in which it says so."""
    line = [sys.executable, "-m", "driftsight", *map(str, arguments)]
    with subprocess.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield process, process.stderr.readline()
        finally:
            process.kill()


@contextmanager
def listening(*arguments):
    """The process, and a function that posts a message to it and returns the status."""

    def post(sent, path="/"):
        with closing(HTTPConnection("127.0.0.1", port, timeout=30)) as connection:
            connection.request("POST", path, sent.value, sent.headers)
            return connection.getresponse().status

    with started(*arguments, "--port", 0) as (process, line):
        port = int(re.search(r"http://127\.0\.0\.1:(\d+)", line)[1])
        yield process, post
