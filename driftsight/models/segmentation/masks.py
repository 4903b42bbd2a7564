"""Masks and lists of classes, as users save them."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, UnidentifiedImageError

from driftsight.errors import DriftsightError, first_line
from driftsight.features.decoding import LARGEST_PIXEL_COUNT, TOO_MANY_PIXELS
from driftsight.models.segmentation.network import MOST_CLASSES
from driftsight.models.segmentation.pages import UNLABELLED, Mask

EXACT_FORMATS = ("PNG", "TIFF", "BMP", "GIF", "PPM")


def parse_classes(text: str, origin: str) -> tuple[str, ...]:
    """
    >>> parse_classes("background, Logo;table\\n\\n", "--classes")
    ('background', 'Logo', 'table')
    """
    lines = [found for line in text.splitlines() if (found := _names_in(line))]
    names = tuple(name for line in lines for name in line)
    if not 2 <= len(names) <= MOST_CLASSES:
        raise DriftsightError(f"{origin} must name 2 to {MOST_CLASSES} classes, but names {len(names)}.")
    if any(name.isdecimal() for name in names) and not all(name.isdecimal() for name in names):
        raise DriftsightError(f"{origin} mixes numbers and names. Give the names alone, from class 0 up.")
    if 1 < len(lines) < len(names):  # A colour or a comma in a name would renumber the classes after it.
        crowded = next(", ".join(line) for line in lines if line[1:])
        raise DriftsightError(f"{origin} has several names on one line: {crowded!r}. Give one to a line.")
    if len({name.casefold() for name in names}) < len(names):
        raise DriftsightError(f"{origin} names a class twice.")
    return names


def _names_in(line: str) -> list[str]:
    parts = [] if line.lstrip().startswith("#") else re.split("[,;\t]", line)
    return [name for part in parts if (name := part.strip(" \xa0\"'"))]


def is_white_a_class(masks: Iterable[Path]) -> bool:
    """With two classes it is the second, unless some mask has both that class and white."""
    return not any(np.isin((1, UNLABELLED), _read(path)).all() for path in masks)


def read_mask(path: Path, shape: tuple[int, int], numbers: Sequence[int], white_is_class: bool) -> Mask:
    """`numbers` has the model's number for each of the file's classes."""
    values = _read(path, shape)
    found = np.flatnonzero(np.bincount(values.ravel()))
    table = np.full(UNLABELLED + 1, UNLABELLED, np.uint8)
    table[: len(numbers)] = numbers
    if white_is_class:
        table[UNLABELLED] = numbers[1]
    if unknown := [value for value in found if value >= len(numbers) and value != UNLABELLED]:
        raise DriftsightError(
            f"{path} has the value {unknown[0]}, but the {len(numbers)} classes are 0 to {len(numbers) - 1}."
        )
    return table[values]


def read_text_mask(path: Path, shape: tuple[int, int]) -> NDArray[np.bool_]:
    return _read(path, shape) > 0


def _read(path: Path, shape: tuple[int, int] | None = None) -> NDArray[np.uint16]:
    try:
        with Image.open(path, formats=EXACT_FORMATS) as image:
            if image.width * image.height > LARGEST_PIXEL_COUNT:
                raise ValueError(TOO_MANY_PIXELS)
            values, bands = np.asarray(image), image.getbands()
    except UnidentifiedImageError:
        raise DriftsightError(
            f"{path} is no PNG, TIFF, BMP or GIF. A mask needs exact values: use PNG."
        ) from None
    except Exception as error:  # Decoders raise all sorts on damaged bytes.
        raise DriftsightError(f"{path} cannot be read: {first_line(error)}.") from None
    if shape and values.shape[:2] != shape:
        raise DriftsightError(
            f"{path} is {image.width}x{image.height}, but its image is {shape[1]}x{shape[0]}."
        )
    if values.ndim == 3:
        colours = values[..., [band != "A" for band in bands]]
        if (colours != colours[..., :1]).any():
            raise DriftsightError(
                f"{path} is in colour. Save it in grey or with a palette, as class numbers."
            )
        values = colours[..., 0]
    if ((numbers := values.astype(np.uint16)) != values).any():
        raise DriftsightError(f"{path} has values that are not class numbers.")
    return numbers
