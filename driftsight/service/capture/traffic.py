"""Opens the traffic that the settings name, and ends it on Ctrl-C."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import takewhile
from pathlib import Path

from driftsight.errors import BadFrameError, DriftsightError
from driftsight.features.frames import read_bytes
from driftsight.service.capture.arrivals import Arrival, Traffic
from driftsight.service.capture.port import open_port
from driftsight.service.capture.topics import open_topics
from driftsight.service.wire.messages import Message
from driftsight.settings import ServeOptions


@contextmanager
def open_traffic(options: ServeOptions, live: bool, newest: int | None = None) -> Iterator[Traffic]:
    """From Kafka if there are brokers, and else over HTTP. The rest is as for `open_topics`."""
    if options.brokers and not options.topic:
        raise DriftsightError("--brokers needs --topic, the topic of frames.")
    if (options.topic or options.responses_topic) and not options.brokers:
        raise DriftsightError("--topic and --responses-topic need --brokers.")
    source = open_topics(options, live, newest) if options.brokers else open_port(options)
    with source as traffic, _interruption() as interrupted:
        yield replace(traffic, arrivals=takewhile(lambda _: not interrupted.is_set(), traffic.arrivals))


def saved_traffic(paths: list[Path], header_lines: list[str]) -> Traffic:
    """Each file is the body of one message."""
    headers = dict(map(_header, header_lines))

    def arrival(path: Path) -> Arrival:
        try:
            return Arrival(0, Message(str(path), read_bytes(path), headers))
        except BadFrameError as error:
            return Arrival(0, Message(str(path), b""), error)

    return Traffic(map(arrival, paths), "Each file is read as the body of one message.")


def _header(line: str) -> tuple[str, bytes]:
    name, colon, value = line.partition(":")
    if not colon or not name.strip() or "=" in name:
        raise DriftsightError("Write a header as --header 'NAME: VALUE'.")
    return name.strip().lower(), value.strip().encode(errors="surrogateescape")


@contextmanager
def _interruption() -> Iterator[threading.Event]:
    """The first signal only sets the event, so that no message is left half done. A second does not wait."""
    interrupted = threading.Event()

    def interrupt(*_: object) -> None:
        if interrupted.is_set():
            raise KeyboardInterrupt
        interrupted.set()

    before = {number: signal.signal(number, interrupt) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield interrupted
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
