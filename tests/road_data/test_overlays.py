import io

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from driftsight.errors import BadFrameError
from driftsight.features.decoding import decode
from driftsight.models.road.overlays import without_overlays
from driftsight.models.road.pictures import road_picture

TEXT = "A32 km 17 03-07 14:25"


def road(size):
    """With white sky, white markings and a patch of glare."""
    image = Image.new("RGB", (160, 120), (90, 90, 95)).resize(size)
    draw, scale = ImageDraw.Draw(image), np.array(size) / (160, 120)

    def points(*pairs):
        return [tuple(scale * pair) for pair in pairs]

    draw.rectangle(points((0, 0), (160, 30)), (130, 160, 200))
    draw.ellipse(points((140, -10), (180, 25)), "white")
    draw.ellipse(points((60, 85), (100, 102)), "white")
    for foot in (5, 45, 80, 115, 155):
        draw.line(points((80, 30), (foot, 120)), "white", round(scale[0]))
    return image


def jpeg(image):
    image.save(saved := io.BytesIO(), "JPEG", quality=90)
    return saved.getvalue()


@pytest.mark.parametrize(("ink", "row"), [("white", 0.02), ("black", 0.02), ("white", 0.9)])
@pytest.mark.parametrize(("size", "letters"), [((160, 120), None), ((1920, 1080), 28), ((1920, 1080), 56)])
def test_text_goes_and_the_rest_stays(size, letters, ink, row):
    plain, written = road(size), road(size)
    font = ImageFont.load_default(letters) if letters else ImageFont.load_default_imagefont()
    ImageDraw.Draw(written).text((8, int(row * size[1])), TEXT, ink, font)
    truth = decode(jpeg(plain), (160, 120)).astype(int)
    before, after = (np.abs(read(jpeg(written), (160, 120)) - truth) for read in (decode, road_picture))
    assert (after[before > 30] > 30).mean() < 0.2
    assert after[20:104].mean() < 1


@pytest.mark.parametrize("shrunk", [False, True])
@pytest.mark.parametrize("size", [(160, 120), (480, 270)])
def test_markings_glare_sky_and_gravel_are_untouched(size, shrunk):
    gravel = np.random.default_rng(0).integers(0, 256, (*size[::-1], 3), np.uint8)
    for pixels in (decode(jpeg(road(size)), size), gravel):
        assert np.array_equal(without_overlays(pixels, shrunk), pixels)


@pytest.mark.parametrize("size", [(1, 1), (30, 20), (5000, 2), (2, 5000)])
def test_any_shape_gives_the_size_asked_for(size):
    assert (road_picture(Image.new("RGB", size, "red"), (64, 48)) == np.full((48, 64, 3), (255, 0, 0))).all()


def test_a_bad_frame_is_refused_as_elsewhere():
    with pytest.raises(BadFrameError, match="not an image"):
        road_picture(b"<html>", (64, 48))
