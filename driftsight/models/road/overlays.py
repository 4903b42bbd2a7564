"""Removes the white or black text that cameras burn in near the top or the bottom of a frame.

Lane markings, glare and sky can be as white as text. Only text is a row of many thin strokes, close together.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from driftsight.features.decoding import Pixels
from driftsight.models.road.timeline import Flags

Levels = NDArray[np.uint8]
Box = tuple[slice, slice]

# Of the frame's height, at each edge.
BAND = 0.2
# In pixels.
WIDEST_STROKE, WIDEST_SPACE, PATCH = 4, 16, (3, 24)
STROKES_IN_PATCH = 14
# How much of the way from its background to pure ink a stroke goes, and in how many levels at least.
CLEAR, FAINT, LEAST_CONTRAST = 0.65, 0.45, 24


def without_overlays(pixels: Pixels) -> Pixels:
    clean, height = pixels.copy(), round(BAND * len(pixels))
    if height < PATCH[0] or pixels.shape[1] < PATCH[1]:
        return clean
    for band in (clean[:height], clean[-height:]):
        # JPEG keeps colour at half the detail, so ink takes on its background's hue. Green is the sharpest.
        white = band[..., 1].copy()
        for box in (*_lines_of_text(white), *_lines_of_text(~white)):
            _fill(band, *box)
    return clean


def _lines_of_text(ink: Levels) -> Iterator[Box]:
    opacity = _stroke_opacity(ink)
    starts = (opacity[:, 1:] > CLEAR) & (opacity[:, :-1] <= CLEAR)
    if np.count_nonzero(starts) < STROKES_IN_PATCH:
        return
    crowded = ndimage.uniform_filter(starts, PATCH, np.float32, "constant") * np.prod(PATCH) > STROKES_IN_PATCH - 0.5
    if not crowded.any():
        return
    strokes = opacity > FAINT
    for top, bottom in _stretches(crowded.any(axis=1), 2):
        for left, right in _stretches(strokes[top:bottom].any(axis=0), WIDEST_SPACE):
            if crowded[top:bottom, left:right].any():
                counts = strokes[:, left:right].sum(axis=1)
                for first, last in _stretches(counts > counts[top:bottom].max() / 4, 1):
                    if first < bottom and last > top:
                        yield slice(max(first - 1, 0), last + 1), slice(max(left - 2, 0), right + 2)


def _stroke_opacity(ink: Levels) -> NDArray[np.float32]:
    """A top-hat along the rows: what an opening takes away is thin, and brighter than both its sides."""
    width = ink.shape[1]
    padded = np.full((len(ink), width + 2 * WIDEST_STROKE), 255, np.uint8)
    padded[:, WIDEST_STROKE:-WIDEST_STROKE] = ink
    shifts = range(WIDEST_STROKE + 1)
    eroded = np.minimum.reduce([padded[:, at : at + width + WIDEST_STROKE] for at in shifts])
    background = np.maximum.reduce([eroded[:, at : at + width] for at in shifts])
    contrast = ink - background
    return np.asarray(contrast * (contrast >= LEAST_CONTRAST) / (np.float32(256) - background), np.float32)


def _stretches(flags: Flags, widest_gap: int) -> list[tuple[int, int]]:
    """The start and the end of each stretch, after a closing.

    >>> _stretches(np.array([0, 1, 0, 1, 0, 0, 1], bool), 1)
    [(1, 4), (6, 7)]
    """
    stretches: list[tuple[int, int]] = []
    for at in np.flatnonzero(flags).tolist():
        joins = stretches and at - stretches[-1][1] <= widest_gap
        stretches.append((stretches.pop()[0] if joins else at, at + 1))
    return stretches


def _fill(band: Pixels, rows: slice, columns: slice) -> None:
    """Blends the row above into the row below. The whole line goes, as gaps between letters would spell it."""
    top, bottom, _ = rows.indices(len(band))
    if sides := [band[row, columns] for row in (top - 1, bottom) if 0 <= row < len(band)]:
        way = (np.arange(1, bottom - top + 1, dtype=np.float32) / (bottom - top + 1))[:, None, None]
        band[rows, columns] = sides[0] * (1 - way) + sides[-1] * way + 0.5
