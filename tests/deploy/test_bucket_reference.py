import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from driftsight import DriftsightError, Reference, fit
from driftsight.cli.options import reference_path
from driftsight.service import references
from driftsight.service.storage import Bucket
from driftsight.settings import MonitorOptions, load_settings
from tests.support import WINDOW


def until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.fixture
def watched(bucket, embedding_reference, monkeypatch):
    monkeypatch.setattr(references._InBucket, "look_seconds", 0.05)
    Bucket(bucket).write("new models/gate.ref", embedding_reference.read_bytes())
    file = references.ReferenceFile(f"{bucket}/new models/gate.ref", MonitorOptions())
    with ThreadPoolExecutor() as background:
        watching = background.submit(file.watch, stopping := threading.Event())
        yield file
        stopping.set()
        watching.result()


def test_a_new_object_is_swapped_in_and_the_old_serves_through_every_mishap(
    watched, bucket, embedding_reference, tmp_path, monkeypatch
):
    store, key, first = Bucket(bucket), "new models/gate.ref", watched.newest
    assert first.reference.id == Reference.load(embedding_reference).id
    for mishap in (lambda: store.write(key, b"damaged"), lambda: store.delete(key)):
        mishap()
        until(lambda: watched.refused)
        store.write(key, embedding_reference.read_bytes())
        until(lambda: not watched.refused)
        assert watched.newest is first

    def cut_off(*_):
        raise ConnectionResetError

    other = fit(np.random.default_rng(1).normal(size=(500, 16)), window=WINDOW)
    other.save(tmp_path / "other.ref")
    with monkeypatch.context() as outage:
        outage.setattr(Bucket, "read", cut_off)
        store.write(key, (tmp_path / "other.ref").read_bytes())
        until(lambda: watched.refused)
    until(lambda: watched.newest.reference.id == other.id)


def test_a_start_without_a_reference_says_why(bucket, monkeypatch):
    monkeypatch.setattr(references, "LARGEST_DOWNLOAD_BYTES", 10)
    Bucket(bucket).write("damaged", b"x")
    Bucket(bucket).write("huge", b"x" * 11)
    for url, why in {
        f"{bucket}/absent": "absent: there is no such object",
        f"{bucket}/damaged": "damaged is not a reference",
        f"{bucket}/huge": "Put so large a reference on a volume",
        "s3://state": "BUCKET/KEY",
        "ftp://127.0.0.1/gate.ref": "BUCKET/KEY",
    }.items():
        with pytest.raises(DriftsightError, match=why):
            references.ReferenceFile(url, MonitorOptions())
    with pytest.raises(DriftsightError, match="Only serve"):
        reference_path(load_settings({"reference": f"{bucket}/damaged"}, None))
