"""The frames that a request names can be found again."""

import io
import threading
import time
from collections import Counter
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from driftsight.service.retraining import frame_store
from driftsight.service.retraining.duties import retraining_duties, wanted_copies
from driftsight.service.retraining.ration import Ration
from driftsight.service.storage import Folder, open_storage
from driftsight.service.wire.messages import Message
from driftsight.synthetic.perturbations import noise, to_jpeg
from tests.retraining.support import Site, tinted, vectors
from tests.support import WINDOW, pictures


@pytest.fixture
def copying(storage, tmp_path, receiver):
    @contextmanager
    def start(monitor, storage=storage, **options):
        options = {"frame_store": str(tmp_path / "frames"), "retrain_webhook": receiver.url} | options
        site = Site(monitor, storage, **options)
        with retraining_duties(site.replica, site.trigger):
            yield site

    return start


def post_all(site, contents, stream="a"):
    for number, content in enumerate(contents):
        site.replica.post(Message(str(number), content, stream=stream))
    site.checkpoint()


def stored(tmp_path):
    return {str(path): path.stat().st_size for path in (tmp_path / "frames").rglob("frame-*")}


def test_by_default_no_copy_is_kept_and_an_http_id_is_not_taken_for_an_offset(vector_monitor, storage):
    site = Site(vector_monitor, storage, retrain_dry_run=True)
    for number, content in enumerate(vectors(5, 2)):
        site.replica.post(Message(f"frames/0/{number}", content, stream="a"))
    site.checkpoint()
    frames = site.trigger.decide().request.frames
    assert {(frame.topic, frame.offset, frame.link, frame.copy) for frame in frames} == {(None,) * 4}


def test_a_link_leads_to_the_very_frame(monitor, storage, bucket, copying):
    store, sent = open_storage(bucket), {}
    with copying(monitor, link_prefixes=bucket) as site:
        for number, content in enumerate(tinted(5)):
            store.write(f"{number}.jpg", content)
            site.replica.post(Message(str(number), f"{bucket}/{number}.jpg".encode(), stream="a"))
            sent[str(number)] = content
        site.checkpoint()
    frames = site.trigger.decide().request.frames
    assert len(frames) == 20
    assert all(store.read(frame.link.removeprefix(f"{bucket}/")) == sent[frame.id] for frame in frames)
    assert site.total("frame_store_copies_total") == 0


def test_under_load_the_chosen_frames_are_among_those_that_a_bucket_got(
    monitor, bucket, copying, monkeypatch
):
    take, clock = Ration.take, iter(range(10**6))
    monkeypatch.setattr(Ration, "take", lambda self, stream, cost, _: take(self, stream, cost, next(clock)))
    contents = pictures(4 * WINDOW) + tinted(6)
    with copying(monitor, frame_store=f"{bucket}/copies/", frame_store_rate=0.15) as site:
        post_all(site, contents)
    assert 25 < site.total("frame_store_copies_total") <= 15 + 0.15 * len(contents)
    frames, store = site.trigger.decide().request.frames, open_storage(bucket)
    assert len(frames) >= 10
    for frame in frames:
        assert int(frame.id) >= 4 * WINDOW
        assert frame.copy.endswith(".jpeg")
        assert store.read(frame.copy.removeprefix(f"{bucket}/")) == contents[int(frame.id)]


def test_frames_with_copies_come_before_those_that_are_gone(vector_monitor, copying, monkeypatch):
    monkeypatch.setattr(Ration, "take", lambda self, stream, cost, now: stream == "copied")
    with copying(vector_monitor, retrain_frames=25) as site:
        post_all(site, vectors(5, 2), "copied")
        post_all(site, vectors(5, -3), "gone")
    frames = site.trigger.decide().request.frames
    assert [bool(frame.copy) for frame in frames] == [True] * 20 + [False] * 5


def test_no_blank_frame_is_chosen_among_the_copies(monitor, copying):
    blank = to_jpeg(noise(Image.new("RGB", (64, 48), "blue"), 2))
    with copying(monitor) as site:
        post_all(site, [content if n % 10 else blank for n, content in enumerate(tinted(5))])
    frames = site.trigger.decide().request.frames
    assert {Path(frame.copy).read_bytes() == blank for frame in frames} == {False}


@pytest.mark.parametrize("dry_run", [False, True])
def test_sweeps_leave_only_what_was_chosen_or_requested_or_is_not_ours(
    vector_monitor, copying, tmp_path, dry_run
):
    contents = vectors(5, 2)
    with copying(vector_monitor, retrain_dry_run=dry_run) as site:
        post_all(site, contents)
    requested = {frame.copy: contents[int(frame.id)] for frame in site.trigger.decide().request.frames}
    (theirs := Path(min(requested)).with_name("frame-labels.csv")).touch()
    post_all(site, vectors(5, seed=2))
    sweep = partial(site.replica.frame_store.sweep, partial(wanted_copies, site.replica))
    sweep()
    assert len(stored(tmp_path)) == len(contents) + 1
    sweep()
    assert stored(tmp_path).keys() == requested.keys() | {str(theirs)}
    for copy, content in requested.items():
        assert np.array_equal(np.load(copy), np.load(io.BytesIO(content)))


def test_a_namesake_with_state_of_its_own_sweeps_none_of_our_copies(vector_monitor, copying, tmp_path):
    with copying(vector_monitor) as site:
        post_all(site, vectors(5, 2))
    ours = stored(tmp_path)
    with copying(vector_monitor, open_storage(str(tmp_path / "other state"))) as namesake:
        post_all(namesake, vectors(1))
    for _ in range(2):
        namesake.replica.frame_store.sweep(partial(wanted_copies, namesake.replica))
    assert (len(ours), stored(tmp_path)) == (5 * WINDOW, ours)


def test_a_store_that_hangs_on_a_listing_holds_up_no_request(vector_monitor, copying, monkeypatch):
    with copying(vector_monitor) as site:
        post_all(site, vectors(5, 2))
    sizes, released = Folder.sizes, threading.Event()

    def hanging(self, prefix):
        released.wait(20 * (self is not site.replica.storage))
        return sizes(self, prefix)

    monkeypatch.setattr(Folder, "sizes", hanging)
    monkeypatch.setattr(frame_store, "LISTING_SECONDS", 0.1)
    frames = site.trigger.decide().request.frames
    released.set()
    assert ({frame.copy for frame in frames}, site.total("frame_store_failures_total")) == ({None}, 1)


def test_the_store_never_outgrows_its_size(vector_monitor, copying, tmp_path):
    for _ in range(12):
        with copying(vector_monitor, frame_store_megabytes=1) as site:
            for _ in range(30):
                site.replica.frame_store.keep("a", np.zeros(20_000, np.uint8))
    assert 800_000 < sum(stored(tmp_path).values()) <= 10**6
    assert site.total("frame_store_failures_total") == 1


@pytest.mark.parametrize("trouble", ["hangs", "fails"])
def test_a_store_in_trouble_costs_only_the_copies(vector_monitor, copying, monkeypatch, trouble):
    write, released, held = Folder.write, threading.Event(), []

    def troubled(self, key, data):
        if "frame-" not in key:
            return write(self, key, data)
        held.append(key)
        released.wait(30 * (trouble == "hangs"))
        raise OSError("the disk is full")

    monkeypatch.setattr(Folder, "write", troubled)
    monkeypatch.setattr(frame_store, "MOST_QUEUED_BYTES", 5000)
    with copying(vector_monitor) as site:
        post_all(site, vectors(5, 2))
        while not held:
            time.sleep(0.01)
        if trouble == "hangs":
            assert site.replica.frame_store.keep("a", bytes(500)) is None
        frames = site.trigger.decide().request.frames
        released.set()
    assert (len(frames), {frame.copy for frame in frames}) == (20, {None})
    assert site.total("frames_total") == 100
    assert site.total("frame_store_failures_total") >= 1


def test_a_busy_stream_leaves_quiet_ones_their_copies_and_the_rate_holds():
    ration, taken = Ration(2), Counter()
    for tick in range(100_000):
        stream = f"quiet-{tick // 200 % 5}" if tick % 200 == 77 else "busy"
        taken[stream] += ration.take(stream, 1, tick / 100)
    assert [taken[f"quiet-{number}"] for number in range(5)] == [100] * 5
    assert 1500 < taken.total() <= 2 * 1000 + 200
