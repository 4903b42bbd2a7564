"""From light to a frame: exposure, colour balance, noise and the burnt-in caption."""

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from driftsight.synthetic.roads.fields import Field
from driftsight.synthetic.roads.layout import HEIGHT, WIDTH, pixel_centres

HIGHEST_GAIN = 45
CAPTION_HEIGHT = 11


class Camera:
    def __init__(self, rng: np.random.Generator) -> None:
        self._rng = rng
        self._font = ImageFont.load_default_imagefont()
        # Black text is only legible against the sky.
        self._ink, caption_row = [("white", 1), ("black", 1), ("white", HEIGHT - CAPTION_HEIGHT - 1)][
            rng.integers(3)
        ]
        self._caption_at = (int(rng.integers(2, 14)), caption_row)
        self._target = rng.uniform(0.2, 0.28)
        columns, rows = pixel_centres()
        corners = ((columns / WIDTH - 0.5) ** 2 + (rows / HEIGHT - 0.5) ** 2) * rng.uniform(0, 0.7)
        self._response = ((1 - corners) * rng.normal(1, 0.04, (3, 1, 1))).astype(np.float32)
        # Each frame takes a slice of this, which costs far less than new random numbers.
        self._noise = rng.standard_normal(8 * 3 * HEIGHT * WIDTH, np.float32) * rng.uniform(1.5, 3)

    def expose(self, radiance: Field, stuck_open: bool) -> Image.Image:
        """Automatic exposure hides how bright the day is, and a dark road brightens all around it."""
        rng = self._rng
        gain = min(self._target / float(radiance.mean()), HIGHEST_GAIN)
        balance = (
            np.exp(rng.normal(0, 0.015, (3, 1, 1)) + rng.normal(0, 0.12)) * gain * (14 if stuck_open else 1)
        )
        levels = 255 * np.sqrt(radiance * self._response * balance.astype(np.float32))
        start = rng.integers(len(self._noise) - levels.size)
        levels += self._noise[start : start + levels.size].reshape(levels.shape) * (1 + gain / 25)
        return Image.merge("RGB", [Image.fromarray(band) for band in levels.clip(0, 255).astype(np.uint8)])

    def caption(self, image: Image.Image, text: str) -> None:
        ImageDraw.Draw(image).text(self._caption_at, text, self._ink, self._font)

    def offline_still(self) -> Image.Image:
        image = Image.new("RGB", (WIDTH, HEIGHT), (40, 50, 110))
        ImageDraw.Draw(image).text((53, 54), "NO SIGNAL", "white", self._font)
        return image
