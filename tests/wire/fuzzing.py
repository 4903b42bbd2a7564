"""Mutates real messages and decodes them down to pixels. Usage: python -m tests.wire.fuzzing COUNT SEED"""

import io
import json
import random
import re
import resource
import signal
import sys
import time
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image

from driftsight.errors import BadFrameError
from driftsight.features.decoding import FORMATS as IMAGE_TYPES
from driftsight.features.decoding import decode
from driftsight.features.embeddings import read_embeddings
from driftsight.service.wire.links import Links
from driftsight.service.wire.messages import Request
from driftsight.settings import FormatOptions
from tests.support import npy_bytes
from tests.wire import clients
from tests.wire.clients import Sent
from tests.wire.support import decoder, noise

FURTHER_MEMORY = 2**30
CPU_SECONDS_EACH = 5

TOKENS = (
    b'null true -1 0 1e999 NaN 4294967296 99999999999999999999 1.5 [] {} "" [[]] [null] "\\ud800"'.split()
)
TOKENS += [b'{"b64":1}', b'"BYTES"', b'"FP16"', b'"BOOL"', b'"inputs"', b'"outputs"', b'["a",1]', b"[1,[2]]"]
TOKEN = re.compile(rb'"[^"]*"|-?[\d.]+|\[[^\[\]]*\]|\{[^{}]*\}')


def encoded(image_type):
    file = io.BytesIO()
    Image.fromarray(noise(0, (8, 8, 3))).save(file, image_type)
    return file.getvalue()


def originals():
    """In groups, each of which is picked as often as the others."""
    images, logits = (
        [encoded("PNG"), encoded("JPEG")],
        {"logits": np.ones((2, 3), "f4"), "class": np.arange(2)},
    )
    fields = {"image": clients.strings(images), "camera": np.arange(2)}
    requests = [make(images) for make in clients.FORMATS.values()]
    others = [
        clients.kserve(clients.v1_images(images), copied={"X-Stream": "gate"}, topic="logs"),
        clients.v2_protobuf(fields, raw=False, request_id="r1", parameters={"camera": "a", "gain": 1.5}),
        clients.v2_http(fields, request_id="r1", parameters={"camera": "a"}),
        clients.as_json({"instances": [{"url": "s3://frames/a.png", "camera": 1, "size": [8, 8]}]}),
        clients.as_json({"inputs": {"vector": np.ones((2, 16)), "camera": ["a", "b"]}}),
        clients.kserve(clients.v1_predictions([{"scores": [0.5, 0.5], "label": 1}] * 2), kind="response"),
        clients.kserve(clients.as_json({"outputs": logits}), kind="response", structured=True),
        clients.mlserver_response(logits),
        clients.seldon(clients.v2_protobuf_response(logits), side="outputs"),
    ]
    native = [Sent(encoded(image_type)) for image_type in IMAGE_TYPES] + [Sent(npy_bytes(np.ones(16)))]
    return [requests, requests, others, native]


def mutated(data, rng):
    for _ in range(rng.choice([1, 1, 1, 2, 5])):
        # Structure sits near the start, and so that is hit more often.
        start = rng.randrange(min(len(data), rng.choice([64, 400, len(data)])) + 1)
        end, token = start + rng.choice([1, 2, 4, 8, 60]), TOKEN.search(data, start)
        start, end, new = rng.choice(
            [
                (start, start + 1, rng.randbytes(1)),
                (start, end, rng.choice([b"\0", b"\x7f", b"\xff"]) * (end - start)),
                (start, end, b""),
                (start, end, data[start:end] * rng.choice([2, 50])),
                (start, len(data), b""),
                *[(*token.span(), rng.choice(TOKENS)) if token else (start, start, rng.randbytes(3))] * 3,
            ]
        )
        data = data[:start] + new + data[end:]
    return data


def mutant(sent, rng):
    message = sent.message()
    if message.headers and rng.random() < 0.15:
        name = rng.choice(list(message.headers))
        message.headers[name] = mutated(message.headers[name], rng)
        return replace(message, key=message.key and mutated(message.key, rng))
    damaged = Sent(mutated(message.value, rng))
    return replace(message, value=(damaged.gzipped() if rng.random() < 0.1 else damaged).value)


def outcome(one, message):
    one.stream_of(message), one.is_response(message)
    try:
        if not isinstance(decoded := one.decode(message), Request):
            return "response" if decoded else "ignored"
        # With no prefixes, so that no link is followed.
        for content in Links(FormatOptions()).fetch([frame.content for frame in decoded.frames]):
            if isinstance(content, BadFrameError):
                raise content
            if isinstance(read_embeddings([content], 16)[0], BadFrameError):
                assert decode(content, (16, 16)).shape == (16, 16, 3)
        assert all(frame.stream.encode() for frame in decoded.frames)
    except BadFrameError as error:
        # A cause means that no check foresaw it, and running out of memory must not pass for a refusal.
        if error.__cause__ or isinstance(error.__context__, MemoryError):
            raise
        return error.reason
    return "frames"


def main(count, seed):
    rng, groups = random.Random(seed), originals()
    decoders = [decoder(), decoder(stream_field="camera", stream_header="x-camera-id")]
    for sent in groups[-1]:
        outcome(decoders[0], sent.message())
    # Address space, since libraries have reserved much that they never use.
    mapped = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_AS, (mapped + FURTHER_MEMORY,) * 2)
    outcomes, slowest = Counter(), 0
    for _ in range(count):
        message = mutant(rng.choice(rng.choice(groups)), rng)
        # Its signal ends the process, even inside a library's native code.
        signal.setitimer(signal.ITIMER_PROF, CPU_SECONDS_EACH)
        start = time.process_time()
        outcomes[outcome(rng.choice(decoders), message)] += 1
        slowest = max(slowest, time.process_time() - start)
    signal.setitimer(signal.ITIMER_PROF, 0)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    print(json.dumps({"outcomes": outcomes, "slowest_seconds": round(slowest, 2), "peak_mb": peak}))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
