"""A message as it came, over Kafka or HTTP, and what it may turn out to hold."""

from dataclasses import dataclass, field

import numpy as np

from driftsight.features.frames import Frame


@dataclass(slots=True)
class Message:
    # "topic/partition/offset", or a name for the HTTP request.
    id: str
    value: bytes
    # Names are in lower case.
    headers: dict[str, bytes] = field(default_factory=dict)
    key: bytes | None = None
    topic: str = ""
    # The record's timestamp, or the request's arrival.
    time: float | None = None
    # From `?stream=`.
    stream: str = ""
    # Set where the operator has said so, with --responses-topic.
    is_response: bool = False


@dataclass(slots=True)
class Request:
    format: str
    frames: list[Frame]
    # Shared with its response.
    request_id: str | None = None
    # Equal only for a message that was delivered twice.
    identity: str | None = None


@dataclass(slots=True)
class Response:
    format: str
    request_id: str
    # A row of logits or probabilities, or one class number, for each frame of the request.
    outputs: np.ndarray
    # Set only where the request is sure to have the same.
    stream: str | None = None
