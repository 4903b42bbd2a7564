"""The shares against the score and against finite differences, and the heat against what was planted."""

from dataclasses import replace

import numpy as np
import pytest
from onnx import TensorProto
from scipy.spatial.distance import mahalanobis

from driftsight import DriftsightError, Frame, HeatMaps, Monitor, Progress
from driftsight.detectors.whitening import Whitener
from driftsight.features.heat import heat_overlay
from driftsight.features.maps import MapEncoder, patch_grid
from driftsight.monitor.locating import Locator
from tests import models
from tests.support import WINDOW
from tests.why.support import PLACES, fitted, hottest_place, picture, pictures


class Notes(Progress):
    def __init__(self):
        self.notes = []

    def note(self, message):
        self.notes.append(message)


def patch_tokens(path, opset=17, order=(0, 2, 1)):
    """A class token and 6 x 8 patches. Random attention would scatter what they see."""
    b = models.Builder()
    patches = b.conv(b.conv(b.conv("image", 3, 16, stride=2), 16, 16, stride=2), 16, 24, stride=2)
    padded = b.node("Pad", b.node("Reshape", patches, [0, 24, 48]), [0, 0, 1, 0, 0, 0])
    tokens = b.node("Transpose", padded, perm=order, name="tokens")
    return b.save(path, {"image": (TensorProto.FLOAT, ["n", 3, 48, 64])}, tokens, opset)


def test_each_taps_shares_sum_to_the_distance_behind_the_score(monitor):
    baseline, content = monitor.reference.contents.baseline, picture(5000, PLACES[0])
    [found], [scored], [row] = (
        HeatMaps(monitor).frames([content]),
        monitor.score([content]),
        monitor.extractor([content]),
    )
    squares = [cells.sum() for cells in found.shares.values()]
    taps = np.split(row.astype(float), np.cumsum(baseline.widths))
    for tap, whitener, square in zip(taps, baseline.whiteners, squares, strict=False):
        length, axes = np.linalg.norm(tap), whitener.axes.astype(float)
        point = [*tap / length, np.log(1 + length / whitener.typical_length)]
        assert square == pytest.approx(mahalanobis(point, whitener.mean, axes @ axes.T) ** 2, rel=1e-5)
    deviations = (np.log(np.sqrt(squares) + 0.03) - baseline.ood.centre) / baseline.ood.spread
    assert found.score == scored.score == pytest.approx(deviations.max(), abs=1e-4)
    assert found.tap == monitor.reference.tap_names[deviations.argmax()]


@pytest.mark.parametrize("rank", [None, 3])
def test_the_slope_is_the_gradient(rank):
    rng = np.random.default_rng(0)
    whitener = Whitener.fit(rng.gamma(2, size=(200, 8)), rank=rank)
    features, direction, steps = rng.gamma(2, size=8), rng.normal(size=9), 1e-6 * np.eye(8)
    differences = (whitener(features + steps) - whitener(features - steps)) @ direction / 2e-6
    assert whitener.slope(features, direction) == pytest.approx(differences, rel=1e-5)


def test_a_share_is_what_its_position_adds_even_with_a_daily_cycle(model):
    def at_hour(hour):
        light = 0.6 + 0.4 * np.cos(hour * np.pi / 12)
        scene = np.random.default_rng(hour).normal(
            np.linspace(60, 200, 64)[:, None] * light, 9 * light, (48, 64, 3)
        )
        return Frame(hour, scene.clip(0, 255).astype(np.uint8), time=1_800_000_000 + 3600 * hour)

    reference = fitted(model, [*map(at_hour, range(24 * 12))], window=12, order="consecutive")
    baseline, locator, frame = reference.contents.baseline, Locator(reference), at_hour(24 * 13)
    assert baseline.daily
    daily = baseline.daily.model_copy(update={"unrest": baseline.daily.unrest * 2})
    baseline, mapped = baseline.model_copy(update={"daily": daily}), locator.map(frame.content, frame.time)
    direction, values = mapped.whitened(baseline), mapped.maps[0].values
    shares = locator.shares(mapped, baseline, direction)[0].ravel()
    assert shares.sum() == pytest.approx(direction[0] @ direction[0])

    moved = mapped.features.copy()
    moved[: values.shape[1]] += 1e-6 * (values[5] - values[700])
    change = (mapped._replace(features=moved).whitened(baseline)[0] - direction[0]) @ direction[0]
    assert shares[5] - shares[700] == pytest.approx(change / 1e-6 / len(values), rel=1e-3)


@pytest.mark.parametrize(
    ("build", "options"),
    [
        (models.cnn, {}),
        (models.cnn, {"precision": "int8"}),
        (models.cnn, {"pooling": "max"}),
        (lambda path: models.cnn(path, batch=2, channels_last=True), {}),
        (patch_tokens, {"taps": ["tokens"]}),
        (lambda path: patch_tokens(path, opset=18, order=(2, 0, 1)), {"taps": ["tokens"], "pooling": "max"}),
    ],
)
def test_a_planted_patch_is_found(build, options, tmp_path):
    maps = HeatMaps(fitted(build(tmp_path / "model.onnx"), **options))
    for place in PLACES:
        found = list(maps.frames([picture(seed, place) for seed in range(5000, 5005)]))
        assert sum(hottest_place(one.heat) == pytest.approx(place, abs=0.2) for one in found) >= 4
        assert found[0].heat.shape == found[0].pixels.shape[:2] == (48, 64)


def test_the_maps_pool_to_the_taps_that_an_int8_graph_scores(model):
    reference = fitted(model, precision="int8")
    encoder = MapEncoder(reference.graph)
    pixels = np.random.default_rng(0).integers(0, 256, (*encoder.size[::-1], 3), np.uint8)
    means = np.concatenate([one.values.mean(axis=0) for one in encoder.encode(pixels)[1].values()])
    assert means == pytest.approx(Monitor(reference).extractor([pixels])[0][: len(means)], abs=1e-4)


def test_drift_is_the_scans_and_its_shares_sum_to_the_squared_shift(monitor):
    frames = [picture(seed, PLACES[1]) for seed in range(5000, 5000 + WINDOW)]
    found, [window] = HeatMaps(monitor).drift([b"no picture", *frames]), monitor.scan(frames)
    assert (found.count, found.hellinger, found.drift, found.tap) == (
        WINDOW,
        window.hellinger,
        True,
        window.tap,
    )
    baseline = monitor.reference.contents.baseline
    squares = baseline.shift.squares(baseline.shift_of(np.array(monitor.extractor(frames)), None))
    assert [cells.sum() for cells in found.shares.values()] == pytest.approx(squares[: len(found.shares)])
    assert hottest_place(found.heat) == pytest.approx(PLACES[1], abs=0.15)
    assert HeatMaps(monitor).drift(frames[:2]).drift is None


def test_each_stream_has_its_own_baseline(model):
    frames = [Frame(seed, picture(seed), "plain") for seed in range(100)]
    frames += [Frame(seed, picture(seed, PLACES[0]), "marked") for seed in range(100, 200)]
    maps, marked, heard = HeatMaps(fitted(model, frames)), picture(5000, PLACES[0]), Notes()
    assert [next(maps.frames([marked], stream=name)).ood for name in ("plain", "marked")] == [True, False]
    assert maps.drift(frames[90:130], stream="marked").count == 30
    next(maps.frames([marked], heard))
    assert "--stream" in heard.notes[0]
    for stream, message in [(None, "2 streams"), ("plane", "have a stream 'plane'")]:
        with pytest.raises(DriftsightError, match=message):
            maps.drift(frames, stream=stream)
    with pytest.raises(DriftsightError, match="None of the frames"):
        maps.drift([replace(frames[0], stream="other")], stream="plain")


def test_it_says_where_there_are_no_places(model, embedding_reference):
    with pytest.raises(DriftsightError, match="fitted on embeddings"):
        HeatMaps(embedding_reference)
    with pytest.raises(DriftsightError, match=r"\(logits\) are vectors"):
        HeatMaps(fitted(model, taps=["logits"]))
    heard = Notes()
    [found] = HeatMaps(fitted(model, taps=["stage2", "logits"], ood_score="knn")).frames(pictures(1), heard)
    assert list(found.shares) == ["stage2"]
    assert "The score is knn" in heard.notes[0]
    assert "leaves out logits" in heard.notes[1]


@pytest.mark.parametrize(
    ("tokens", "size", "grid"),
    [
        (197, (224, 224), (14, 14)),
        (198, (224, 224), (14, 14)),
        (261, (224, 224), (16, 16)),
        (3136, (224, 224), (56, 56)),
        (301, (320, 240), (15, 20)),
        (5, (64, 64), (2, 2)),
        (100, (320, 240), None),
    ],
)
def test_tokens_are_laid_on_their_grid(tokens, size, grid):
    assert patch_grid(tokens, size) == grid


def test_overlays_leave_cold_places_clear_and_tell_signs_apart():
    grey = np.full((20, 30, 3), 100, np.uint8)
    rising, signed, blank = (heat_overlay(grey, heat) for heat in ([[0, 0, 1]], [[-1, 0, 1]], [[0, np.nan]]))
    assert len({rising.getpixel((0, 0)), blank.getpixel((29, 0))}) == 1
    assert rising.getpixel((29, 0))[0] > 200
    assert [np.argmax(signed.getpixel((x, 0))) for x in (0, 29)] == [2, 0]
