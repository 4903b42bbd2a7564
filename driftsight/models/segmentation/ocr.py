"""Where Tesseract finds words. What they say is not used."""

import os
from collections.abc import Sequence

import numpy as np
import pytesseract
from numpy.typing import NDArray
from PIL import Image

from driftsight.errors import DriftsightError, first_line
from driftsight.features.decoding import Pixels

# Words anywhere on the page: the default layout analysis passes over many in forms and tables.
SPARSE_TEXT = "--psm 11"
LONGEST_SECONDS = 300

# Left, top, width and height.
Box = tuple[int, int, int, int]


def find_words(pixels: Pixels, name: str) -> list[Box]:
    os.environ.setdefault("OMP_THREAD_LIMIT", "1")  # Pages are read side by side, which is faster.
    picture = Image.fromarray(pixels)
    picture.format = "BMP"  # pytesseract hands it over as a file, and PNG is slow to write.
    try:
        found = pytesseract.image_to_data(
            picture, config=SPARSE_TEXT, output_type="dict", timeout=LONGEST_SECONDS
        )
    except pytesseract.TesseractNotFoundError:
        raise DriftsightError(
            f"{name} has no text mask, and Tesseract is not installed. Install it (Debian: tesseract-ocr), "
            "put masks in a folder text/ beside images/, or train with --no-text."
        ) from None
    except RuntimeError as error:
        raise DriftsightError(f"Tesseract could not read {name}: {first_line(error)}") from None
    columns = (found.get(column, []) for column in ("text", "left", "top", "width", "height"))
    return [(x, y, w, h) for word, x, y, w, h in zip(*columns, strict=True) if str(word).strip()]


def word_mask(words: Sequence[Box], shape: tuple[int, int]) -> NDArray[np.bool_]:
    mask = np.zeros(shape, bool)
    for left, top, width, height in words:
        mask[top : top + height, left : left + width] = True
    return mask
