"""Abstract pictures with the broad statistics of photos: smooth colour, hard edges and grain."""

import numpy as np
from PIL import Image, ImageDraw


def pattern(seed: int, size: tuple[int, int] = (160, 160)) -> Image.Image:
    rng = np.random.default_rng(seed)
    image = Image.fromarray(rng.integers(0, 256, (4, 4, 3), dtype=np.uint8)).resize(
        size, Image.Resampling.BICUBIC
    )
    draw = ImageDraw.Draw(image)
    for _ in range(12):
        corners = (rng.random((3, 2)) * size).ravel().tolist()
        draw.polygon(corners, fill=tuple(rng.integers(0, 256, 3).tolist()))
    grain = Image.fromarray(rng.integers(0, 256, (size[1], size[0]), dtype=np.uint8)).convert("RGB")
    return Image.blend(image, grain, 0.08)
