"""A frame as the model sees it, in training and in a stream alike."""

from pathlib import Path

import numpy as np
from PIL import Image

from driftsight.features.decoding import Pixels, decode, upright_size
from driftsight.features.frames import Content, read_bytes
from driftsight.models.road.overlays import without_overlays

# Text is looked for at this size at most. JPEG decodes Full HD straight to it.
LONGEST_SIDE = 480


def road_picture(content: Content, size: tuple[int, int]) -> Pixels:
    """Text is removed before the picture shrinks to `size`, which would blur it into its surroundings."""
    content = read_bytes(content) if isinstance(content, Path) else content
    width, height = upright_size(content)
    scale = min(max(LONGEST_SIDE, *size) / max(width, height, 1), 1)
    pixels = decode(content, (max(int(width * scale), 1), max(int(height * scale), 1)))
    clean = without_overlays(pixels, shrunk=scale < 1)
    return np.asarray(Image.fromarray(clean).resize(size, Image.Resampling.BILINEAR))
