import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from driftsight.errors import DriftsightError
from driftsight.models.segmentation.folders import labelled_pages, unlabelled_pages, with_words
from driftsight.models.segmentation.masks import parse_classes
from driftsight.models.segmentation.overlays import mask_image
from driftsight.monitor.results import Progress
from tests.support import tool

CLASSES = ("background", "logo", "table")
MASK = np.random.default_rng(0).integers(0, 3, (40, 30), np.uint8)


@pytest.fixture
def folder(tmp_path):
    for name in ("Images", "masks"):
        (tmp_path / name).mkdir()
    Image.new("RGB", (30, 40), "white").save(tmp_path / "Images" / "a.v2.JPG")
    return tmp_path


def read(folder, mask, classes=CLASSES, name="a.v2.png"):
    mask.save(folder / "masks" / name)
    [page] = labelled_pages(folder, classes)
    return page().mask


@pytest.mark.parametrize(
    "saved",
    [
        *(Image.fromarray(MASK).convert(mode) for mode in ("L", "LA", "RGB", "RGBA")),
        Image.fromarray(MASK.astype(np.uint16)),
        mask_image(MASK),
    ],
)
def test_a_mask_reads_the_same_however_it_is_saved(folder, saved):
    assert np.array_equal(read(folder, saved), MASK)


@pytest.mark.parametrize("mode", ["1", "L"])
def test_white_is_the_second_of_two_classes(folder, mode):
    assert np.array_equal(read(folder, Image.fromarray(MASK == 1).convert(mode), CLASSES[:2]), MASK == 1)


def test_white_is_no_class_on_any_page_if_one_page_shows_that(folder):
    Image.new("RGB", (30, 40)).save(folder / "Images" / "b.png")
    masks = [np.uint8([0, 0, 255])[MASK], np.uint8([0, 1, 255])[MASK]]
    for name, mask in zip(("a.v2.png", "b.png"), masks, strict=True):
        Image.fromarray(mask).save(folder / "masks" / name)
    assert np.array_equal([page().mask for page in labelled_pages(folder, CLASSES[:2])], masks)


def test_a_folders_own_order_of_classes_is_followed(folder):
    (folder / "classes.txt").write_text("Table\r\nbackground\r\n\r\nlogo\r\n", encoding="utf-8-sig")
    assert np.array_equal(read(folder, Image.fromarray(MASK)), np.array([2, 0, 1])[MASK])


@pytest.mark.parametrize(
    ("mask", "name", "message"),
    [
        (Image.fromarray(MASK * 3), "a.v2.png", "has the value 3, but the 3 classes are 0 to 2"),
        (Image.fromarray(MASK.T), "a.v2.png", "is 40x30, but its image is 30x40"),
        (mask_image(MASK).convert("RGB"), "a.v2.png", "is in colour"),
        (Image.fromarray(MASK), "a.v2.jpg", "needs exact values"),
        (Image.fromarray(MASK / np.float32(2)), "a.v2.tif", "not class numbers"),
        (Image.fromarray(MASK), "b.png", "has no mask"),
    ],
)
def test_a_wrong_mask_is_named(folder, mask, name, message):
    with pytest.raises(DriftsightError, match=message):
        read(folder, mask, name=name)


def test_a_damaged_image_is_named(folder):
    (folder / "Images" / "a.v2.JPG").write_bytes(b"no image")
    with pytest.raises(DriftsightError, match=r"a\.v2\.JPG cannot be used"):
        read(folder, Image.fromarray(MASK))


@pytest.mark.parametrize(
    ("text", "message"),
    [("a", "2 to 255"), ("a,A", "twice"), ("0,a\n1,b", "numbers"), ("a\nb, long\nc", "one to a line")],
)
def test_a_wrong_list_of_classes_is_named(text, message):
    with pytest.raises(DriftsightError, match=message):
        parse_classes(text, "classes.txt")


def test_tesseract_finds_the_words_of_a_scan(tmp_path):
    tool("tesseract")
    scan, font = Image.new("L", (500, 300), "white"), ImageFont.load_default(30)
    ImageDraw.Draw(scan).text((60, 100), "Invoice number", "black", font)
    scan.save(tmp_path / "scan.png")
    Image.new("L", (50, 50), "white").save(tmp_path / "blank.png")
    blank, written = (page().text for page in with_words(unlabelled_pages(tmp_path), Progress()))
    assert written[np.asarray(scan) < 128].mean() > 0.99
    assert written.mean() < 0.05
    assert not blank.any()
