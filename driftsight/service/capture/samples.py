"""Picks the messages that `check` shows."""

import math
import time
from collections import deque
from collections.abc import Iterator

from driftsight.service.capture.arrivals import LINGER_SECONDS, Arrival, Traffic
from driftsight.service.capture.findings import Inspector

# A topic may hold a request and a response of both a transformer and a predictor for each frame.
RECORDS_PER_SAMPLE = 4


def samples(traffic: Traffic, count: int, inspector: Inspector) -> Iterator[Arrival]:
    """`count` messages, with the responses among them: the last of a topic's past, or else the first."""
    if traffic.is_past:
        yield from _last(traffic, count, inspector)
        return
    requests, responses, until = 0, 0, math.inf
    for arrival in traffic.arrivals:
        if requests == count:
            until = min(until, time.monotonic() + LINGER_SECONDS)
            if not inspector.awaits_responses() or time.monotonic() > until:
                return
        if arrival.message is None:
            continue
        if not inspector.is_response(arrival.message):
            arrival.surplus = requests == count
            requests += not arrival.surplus
        else:
            # Those of earlier requests must not use up the room.
            arrival.surplus = responses >= (2 * count if requests else count)
            responses += not arrival.surplus
        if not arrival.surplus:
            yield arrival


def _last(traffic: Traffic, count: int, inspector: Inspector) -> Iterator[Arrival]:
    requests: deque[Arrival] = deque(maxlen=count)
    responses: deque[Arrival] = deque(maxlen=count)
    for arrival in traffic.arrivals:
        if arrival.message:
            (responses if inspector.is_response(arrival.message) else requests).append(arrival)
    yield from requests
    yield from responses
