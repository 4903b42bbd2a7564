"""The false-alarm rates hold, and real change is still seen."""

import numpy as np
import pytest
from PIL import Image
from scipy.signal import lfilter

import driftsight
from driftsight import Frame, Monitor
from driftsight.synthetic.patterns import pattern
from driftsight.synthetic.perturbations import blur, to_jpeg
from tests.support import pictures, write_pictures


def traffic(seed, width, correlation=0.0, heavy_tails=False):
    """Returns a function that draws fresh stretches of one process."""
    rng = np.random.default_rng(seed)
    mixing, offset = rng.normal(size=(width, width)) / np.sqrt(width), rng.normal(size=width) * (seed % 2)

    def draw(count):
        noise = rng.normal(size=(count + 500, width))
        noise *= np.exp(rng.normal(0, 0.4 * heavy_tails, (len(noise), 1)))
        return (
            lfilter([np.sqrt(1 - correlation**2)], [1, -correlation], noise, axis=0)[500:] @ mixing + offset
        )

    return draw


def drift_rate(monitor, frames):
    return np.mean([window.drift for window in monitor.scan(frames)])


@pytest.mark.parametrize(
    ("frames", "width", "correlation", "heavy_tails"),
    [
        (100, 8, 0, False),
        (150, 200, 0, False),
        (600, 32, 0, True),
        (1000, 32, 0.5, True),
        (1500, 32, 0.9, False),
    ],
)
def test_healthy_traffic_keeps_the_promised_rates(frames, width, correlation, heavy_tails):
    false_alarms, flagged, caught = [], [], []
    for seed in range(100, 106):
        draw = traffic(seed, width, correlation, heavy_tails)
        monitor = Monitor(driftsight.fit(draw(frames), window=50, false_alarm_rate=0.05, ood_rate=0.05))
        false_alarms.append(drift_rate(monitor, draw(7500)))
        flagged.append(np.mean([frame.ood for frame in monitor.score(draw(2000))]))
        caught.append(drift_rate(monitor, draw(500) + 1))
    assert 0.002 < np.mean(false_alarms) < 0.06
    assert 0.02 < np.mean(flagged) < 0.07
    assert np.mean(caught) > 0.95


@pytest.mark.parametrize("correlation", [0, 0.97])
def test_replaying_the_reference_is_no_drift(correlation):
    clip = traffic(100, 128, correlation)(600)
    monitor = Monitor(driftsight.fit(clip, window=50))
    assert monitor.reference.contents.baseline.footage.ordering.consecutive == (correlation > 0)
    assert drift_rate(monitor, clip) == 0
    assert drift_rate(monitor, clip + 2) == 1


@pytest.mark.parametrize("scale", [0.6, 1.5])
def test_a_change_of_spread_alone_is_drift(scale):
    draw = traffic(100, 32)
    assert drift_rate(Monitor(driftsight.fit(draw(1000), window=100)), draw(500) * scale) == 1


def test_one_outlier_is_flagged_but_is_no_drift():
    draw = traffic(101, 32)
    monitor, frames = Monitor(driftsight.fit(draw(2000))), draw(200)
    frames[7] += 20
    assert max(monitor.score(frames), key=lambda frame: frame.score).id == 7
    assert drift_rate(monitor, frames) == 0


@pytest.mark.parametrize("detector", ["shift", "thesis"])
@pytest.mark.parametrize("level", [0, 0.1])
def test_constant_features_give_0_and_then_1(detector, level):
    monitor = Monitor(driftsight.fit(np.full((100, 8), level), window=20, detector=detector))
    same, other = monitor.scan(np.vstack([np.full((20, 8), level), np.full((20, 8), 5)]))
    assert (same.hellinger, same.drift, same.ood_frames) == (0, False, 0)
    assert (other.hellinger, other.drift, other.ood_frames) == (1, True, 20)


def test_order_can_be_overridden():
    clip, photos = traffic(100, 8, 0.9)(400), traffic(100, 8)(400)
    assert not driftsight.fit(
        clip, window=50, order="independent"
    ).contents.baseline.footage.ordering.consecutive
    assert driftsight.fit(
        photos, window=50, order="consecutive"
    ).contents.baseline.footage.ordering.consecutive


def test_a_long_video_is_sampled_in_runs():
    draw = traffic(100, 8, 0.9)
    monitor = Monitor(driftsight.fit(draw(30_000), window=100))
    assert drift_rate(monitor, draw(20_000)) <= 0.02
    assert drift_rate(monitor, draw(1000) + 2) == 1


def test_labels_explain_likeness_but_streams_do_not(model):
    kinds = [("sharp", content) for content in pictures(60)] + [("soft", c) for c in pictures(60, 2000, True)]
    by_class = [Frame(index, content, label=kind) for index, (kind, content) in enumerate(kinds)]
    by_camera = [
        Frame(index, content, stream=kind, label=kind) for index, (kind, content) in enumerate(kinds)
    ]
    assert not driftsight.fit(
        by_class, encoder=model, window=10
    ).contents.baseline.footage.ordering.consecutive
    # Each camera differs from the pooled reference, and is healthy all the same.
    assert drift_rate(Monitor(driftsight.fit(by_camera, encoder=model, window=10)), by_camera) == 0


@pytest.mark.parametrize(("copies", "jitter"), [(60, 0), (600, 0), (120, 0.03)])
def test_copies_in_the_reference_raise_no_false_alarms(copies, jitter):
    draw, rng = traffic(100, 256), np.random.default_rng(0)
    originals = draw(600)
    reference = np.vstack([originals, originals[:copies] + jitter * rng.normal(size=(copies, 256))])
    monitor = Monitor(driftsight.fit(rng.permutation(reference)))
    assert drift_rate(monitor, draw(10_000)) <= 0.04
    assert drift_rate(monitor, draw(1000) + 0.3) == 1


@pytest.mark.parametrize(("length", "loops", "jitter"), [(600, 3, 0), (200, 10, 0.01), (40, 15, 0)])
def test_a_looped_clip_counts_once(length, loops, jitter):
    draw = traffic(100, 16, 0.8)
    looped = np.tile(draw(length), (loops, 1)) + np.random.default_rng(0).normal(
        0, jitter, (length * loops, 16)
    )
    monitor = Monitor(driftsight.fit(looped, window=50))
    assert drift_rate(monitor, draw(10_000)) <= 0.03
    assert drift_rate(monitor, draw(500) + 3) == 1


def test_a_few_pictures_many_times_over_are_worth_only_a_few():
    draw = traffic(100, 16)
    reference = np.random.default_rng(0).permutation(np.tile(draw(40), (10, 1)))
    assert drift_rate(Monitor(driftsight.fit(reference, window=50)), draw(5000)) <= 0.05


def test_a_blank_page_that_keeps_coming_is_part_of_the_traffic():
    draw, rng = traffic(101, 32), np.random.default_rng(0)

    def pages(count):
        return np.where(rng.random((count, 1)) < 0.2, 3.0, draw(count))

    assert drift_rate(Monitor(driftsight.fit(pages(1000))), pages(20_000)) <= 0.03


@pytest.mark.parametrize("lengths", [(60, 60, 60), (100, 100), (199, 1)])
@pytest.mark.parametrize("told_by", ["stream", "folder"])
def test_cameras_with_little_footage_are_quiet_and_not_blind(model, tmp_path, lengths, told_by):
    def footage(camera, start, count, change=lambda image: image):
        scenes = (
            Image.blend(pattern(camera, (64, 48)), pattern(n, (64, 48)), 0.1)
            for n in range(start, start + count)
        )
        return [to_jpeg(change(scene)) for scene in scenes]

    clips = {str(camera): footage(camera, 1000 * (camera + 1), count) for camera, count in enumerate(lengths)}
    frames = [Frame(0, content, name) for name, clip in clips.items() for content in clip]
    for name, clip in clips.items():
        write_pictures(tmp_path / name, clip)
    monitor = Monitor(driftsight.fit(frames if told_by == "stream" else tmp_path, encoder=model, window=50))
    assert drift_rate(monitor, footage(0, 9000, 200)) == 0
    assert drift_rate(monitor, footage(0, 9000, 100, lambda image: blur(image, 2))) == 1


@pytest.mark.parametrize("dtype", ["i1", "f2", ">f4", "longdouble"])
@pytest.mark.parametrize("detector", ["shift", "thesis"])
def test_the_type_of_the_numbers_does_not_matter(dtype, detector):
    rows = np.random.default_rng(0).integers(-128, 128, (150, 6))
    plain, typed = (
        next(Monitor(driftsight.fit(r[:100], window=50, detector=detector)).scan(r[100:] // 2))
        for r in (rows.astype(float), rows.astype(dtype))
    )
    assert typed.hellinger == pytest.approx(plain.hellinger, abs=1e-4)


@pytest.mark.parametrize("copies", [2, 5])
def test_frames_that_are_each_sent_several_times_are_no_drift(copies):
    draw = traffic(100, 32)
    monitor = Monitor(driftsight.fit(draw(1000).repeat(copies, axis=0), window=50))
    assert drift_rate(monitor, draw(4000).repeat(copies, axis=0)) <= 0.03
    assert drift_rate(monitor, (draw(200) + 1).repeat(copies, axis=0)) == 1
