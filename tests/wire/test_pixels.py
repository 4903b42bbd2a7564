"""A pixel tensor gives the right picture, or a message that names the setting."""

from contextlib import suppress
from itertools import permutations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.ndimage import uniform_filter

import driftsight
from driftsight.errors import BadFrameError, DriftsightError
from driftsight.settings import FormatOptions, validated
from tests.support import WINDOW, data, pictures
from tests.wire.clients import IMAGENET, as_json, pixels_of, v2_http
from tests.wire.support import decoder, noise, refusal, shown

MEAN, STD = IMAGENET
CLIP = np.array([[0.48145466, 0.4578275, 0.40821073], [0.26862954, 0.26130258, 0.27577711]])
# As the frameworks' preprocessing has them, from RGB pixels.
PREPROCESSING = {
    "raw": lambda x: x * 1.0,
    "unit": lambda x: x / 255,
    "symmetric": lambda x: x / 127.5 - 1,
    "imagenet": lambda x: (x / 255 - MEAN) / STD,
    "imagenet, then BGR": lambda x: ((x / 255 - MEAN) / STD)[..., ::-1],
    "facenet": lambda x: (x - 127.5) / 128,
    "clip": lambda x: (x / 255 - CLIP[0]) / CLIP[1],
    "caffe": lambda x: x[..., ::-1] - np.array([103.939, 116.779, 123.68]),
}
PICTURE = noise(0, (32, 24, 3))


def tensor(values, dtype="f4", channels_first=True):
    batch = values.astype(dtype)[None]
    return v2_http({"pixels": batch.transpose(0, 3, 1, 2) if channels_first else batch})


def error(sent, expected, one=None, **options):
    [frame] = (one or decoder(**options)).decode(sent.message()).frames
    return np.abs(frame.content - np.float32(expected)).max()


@pytest.mark.parametrize("name", PREPROCESSING)
@settings(max_examples=30)
@given(st.integers(0, 215), st.integers(40, 255), st.sampled_from(["f2", "f4", "f8"]), st.booleans())
def test_dark_bright_and_foggy_pictures_come_back_exactly(name, darkest, span, dtype, channels_first):
    pixels = (darkest + PICTURE / 255 * min(span, 255 - darkest)).round()
    assert error(tensor(PREPROCESSING[name](pixels), dtype, channels_first), pixels) == 0


@pytest.mark.parametrize("name", PREPROCESSING)
def test_flat_frames_follow_their_streams_scaling(name):
    one, prepare = decoder(), PREPROCESSING[name]
    assert error(tensor(prepare(0 * PICTURE)), 0) == 0
    assert error(tensor(prepare(PICTURE)), PICTURE, one) == 0
    for level in (0, 1, 127, 128, 201, 255):
        assert error(tensor(prepare(np.full(PICTURE.shape, level))), level, one) == 0


@pytest.mark.parametrize("name", PREPROCESSING)
def test_real_photos_are_never_decoded_wrongly(name):
    refused, paths = 0, sorted(data("scenes/traffic").rglob("*.jpg"))[::40]
    for path in paths:
        pixels = pixels_of(path.read_bytes())
        assert error(tensor(PREPROCESSING[name](pixels)), pixels) == 0
        smooth = uniform_filter(np.float32(pixels), (2, 2, 1))
        try:
            assert error(tensor(PREPROCESSING[name](smooth)), smooth) < 0.6
        except BadFrameError as problem:
            refused += "--tensor-scaling" in str(problem)
    assert refused < len(paths)


@pytest.mark.parametrize("name", ["unit", "symmetric", "imagenet"])
def test_a_picture_resized_as_floats_goes_by_its_black_and_white(name):
    prepare, one = PREPROCESSING[name], decoder()
    full = np.random.default_rng(0).uniform(0, 255, PICTURE.shape)
    full[0, 0], full[0, 1] = 255, 1.5
    for dull in (130 + full / 6, full / 10):
        assert "set --tensor-scaling" in refusal(tensor(prepare(dull)))
        assert error(tensor(prepare(dull)), dull, tensor_scaling=name) < 0.51
        assert error(tensor(prepare(full)), full, one) < 0.51
        assert error(tensor(prepare(dull)), dull, one) < 0.51


@pytest.mark.parametrize("name", PREPROCESSING)
def test_fog_that_was_resized_as_floats_is_not_taken_for_another_scaling(name):
    prepare, shades, warm = PREPROCESSING[name], np.random.default_rng(0).random(PICTURE.shape), decoder()
    assert error(tensor(prepare(PICTURE)), PICTURE, warm) == 0
    for darkest in range(1, 240, 7):
        for brightest in range(darkest + 10, 255, 15):
            fog = darkest + shades * (brightest - darkest)
            assert error(tensor(prepare(fog)), fog, warm) < 0.51
            with suppress(BadFrameError):
                assert error(tensor(prepare(fog)), fog) < 0.51


@pytest.mark.parametrize(("old", "new"), list(permutations(["unit", "imagenet", "clip", "caffe"], 2)))
def test_a_stream_that_changes_its_scaling_is_followed(old, new):
    one, smooth = decoder(), np.random.default_rng(0).uniform(0, 255, PICTURE.shape)
    smooth[0, 0], smooth[0, 1] = 0, 255
    assert error(tensor(PREPROCESSING[old](PICTURE)), PICTURE, one) == 0
    assert error(tensor(PREPROCESSING[new](smooth)), smooth, one) < 0.51


@pytest.mark.parametrize("name", PREPROCESSING)
def test_night_in_half_precision(name):
    assert error(tensor(PREPROCESSING[name](PICTURE // 40), "f2"), PICTURE // 40) == 0


def test_an_unknown_normalisation_is_refused_until_it_is_given():
    mean, std = (0.4914, 0.4822, 0.4465), (0.247, 0.243, 0.261)
    sent = tensor((PICTURE / 255 - mean) / std)
    assert "--tensor-mean" in refusal(sent)
    assert error(sent, PICTURE, tensor_mean=mean, tensor_std=std) == 0
    assert "do not fit the given scaling" in refusal(tensor(PICTURE), tensor_scaling="unit")


def test_numbers_rounded_to_three_decimals():
    assert error(as_json({"instances": [(PICTURE / 255).round(3)]}), PICTURE) == 0


def test_integers_and_bfloat16():
    for values, dtype in ((PICTURE, "i8"), (PICTURE - 128.0, "i1"), (PICTURE * 257.0, "u2")):
        assert error(tensor(values, dtype), PICTURE) == 0
    assert "not from 0 to 255" in refusal(tensor(PICTURE * 16.0, "i4"))
    sent = tensor(np.float32(PICTURE).view("u4") >> 16, "u2")
    assert error(type(sent)(sent.value.replace(b'"UINT16"', b'"BF16"')), PICTURE) == 0
    assert "NaN" in refusal(tensor(PICTURE * np.nan))
    assert refusal(tensor(PICTURE * np.nan, "f2"))


def test_bgr_comes_from_the_setting_or_the_reference(model):
    assert error(tensor(PICTURE[..., ::-1], "u1", False), PICTURE, tensor_channels="bgr") == 0
    assert error(tensor(PREPROCESSING["imagenet"](PICTURE[..., ::-1])), PICTURE, tensor_channels="bgr") == 0
    fitted = driftsight.fit(
        pictures(100), encoder=model, window=WINDOW, precision="float32", channel_order="bgr"
    )
    assert error(tensor(PICTURE[..., ::-1] / 255), PICTURE, decoder(fitted)) == 0
    assert error(tensor(PICTURE / 255), PICTURE, decoder(fitted, tensor_channels="rgb")) == 0


def test_layouts():
    grey = noise(0, (2, 12, 10))
    for values in (grey[:, None], grey[..., None], grey[:, None] / 255):
        np.testing.assert_array_equal(shown(v2_http({"x": values})), grey)
    np.testing.assert_array_equal(shown(as_json({"instances": grey})), grey)
    for values in (PICTURE, PICTURE.transpose(2, 0, 1)):
        np.testing.assert_array_equal(shown(v2_http({"x": values})), [PICTURE])
    for values, layout, expected in (
        (grey, "nhw", grey),
        (noise(0, (1, 3, 9, 3)), "nhwc", noise(0, (1, 3, 9, 3))),
    ):
        assert "--tensor-layout" in refusal(v2_http({"x": values}))
        np.testing.assert_array_equal(shown(v2_http({"x": values}), tensor_layout=layout), expected)
    assert "does not fit --tensor-layout nchw" in refusal(v2_http({"x": PICTURE[None]}), tensor_layout="nchw")
    assert "1 or 3 channels" in refusal(v2_http({"x": noise(0, (1, 8, 6, 6))}))


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"tensor_mean": "0.5,0.5,0.5"}, "together"),
        ({"tensor_mean": "0,0,0", "tensor_std": "1,1,1", "tensor_scaling": "unit"}, "either"),
        ({"tensor_mean": "123,117,104", "tensor_std": "1,1,1"}, "by 255"),
        ({"link_prefixes": "s3://"}, "give a bucket"),
        ({"link_prefixes": "s3://frames/*"}, "give a bucket"),
        ({"link_prefixes": "/mnt/frames"}, "give a bucket"),
    ],
)
def test_bad_settings(values, message):
    with pytest.raises(DriftsightError, match=message):
        validated(FormatOptions, values)
