"""A prediction as a mask file, and as a picture for people."""

import colorsys
from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from driftsight.features.decoding import decode
from driftsight.features.frames import Content
from driftsight.models.segmentation.pages import Mask

OPACITY = 0.4
LONGEST_SIDE = 1600
LEGEND_ROW = 22
# Hues this far apart stay distinct however many follow.
GOLDEN_TURN = 0.618


def mask_image(mask: Mask) -> Image.Image:
    """Its values are class numbers, and its palette makes them visible."""
    image = Image.fromarray(mask)
    image.putpalette([part for index in range(256) for part in _colour(index)])
    return image


def overlay(content: Content, mask: Mask, classes: Sequence[str]) -> Image.Image:
    """Class 0 is left uncoloured. A legend stands to the right."""
    shown = mask_image(mask)
    shown.thumbnail((LONGEST_SIDE, LONGEST_SIDE), Image.Resampling.NEAREST)
    page = Image.fromarray(decode(content, shown.size))
    opacity = (np.asarray(shown) > 0) * np.uint8(255 * OPACITY)
    page.paste(shown.convert("RGB"), mask=Image.fromarray(opacity))

    present = [int(index) for index in np.flatnonzero(np.bincount(np.asarray(shown).ravel())) if index]
    font = ImageFont.load_default(LEGEND_ROW * 2 // 3)
    width = 2 * LEGEND_ROW + int(max(font.getlength(name[:40]) for name in classes))
    sheet = Image.new("RGB", (page.width + width, max(page.height, LEGEND_ROW * (len(present) + 1))), "white")
    sheet.paste(page)
    draw = ImageDraw.Draw(sheet)
    for row, index in enumerate(present, start=1):
        draw.circle((page.width + LEGEND_ROW * 0.7, row * LEGEND_ROW), LEGEND_ROW / 3, _colour(index))
        draw.text((page.width + LEGEND_ROW * 1.3, row * LEGEND_ROW), classes[index][:40], "black", font, "lm")
    return sheet


def _colour(index: int) -> tuple[int, ...]:
    return tuple(
        round(255 * part) for part in colorsys.hsv_to_rgb(index * GOLDEN_TURN % 1, 0.85, 0.9 * (index > 0))
    )
