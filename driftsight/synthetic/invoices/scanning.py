"""What a healthy printer and scanner do to a page."""

import math
from functools import cache
from random import Random

import numpy as np
from PIL import Image, ImageChops, ImageFilter

from driftsight.synthetic.invoices.layout import Layout
from driftsight.synthetic.invoices.sketch import PAGE, WHITE, paler

NOISE_SIGMAS = (1.0, 1.8, 2.6)
_NOISE_SLACK = 128


def print_out(layout: Layout, rng: Random) -> Image.Image:
    """On white paper, with toner that varies between pages and in bands down each."""
    sheet = Image.new("RGB", PAGE, WHITE)
    thinness, banding = rng.uniform(0, 0.1), rng.uniform(0, 0.06)
    period, phase = rng.uniform(15, 60), rng.uniform(0, math.tau)
    for part in layout.values():
        for mark in part.sketch.marks:
            box = part.on_page(mark.box)
            colour = paler(mark.colour, thinness + banding * (1 + math.sin(phase + box[1] / period)))
            sheet.paste(colour, box, mark.shape() if mark.shape else None)
    return sheet


def expose(sheet: Image.Image, rng: Random) -> Image.Image:
    """Adds the paper's tone, uneven light, the lens's blur and the sensor's noise."""
    if rng.random() < 0.3:
        sheet = sheet.filter(ImageFilter.BoxBlur(rng.uniform(0.03, 0.15)))
    brightness, warmth, unevenness = rng.uniform(246, 254), rng.uniform(-1, 5), rng.uniform(1, 9)
    levels = np.array([[brightness - unevenness * rng.random() for _ in range(3)] for _ in range(4)])
    tones = (levels[..., None] - (0, warmth / 3, warmth)).round().astype(np.uint8)
    # Light changes so slowly that the last, costly enlargement need not interpolate.
    light = (
        Image.fromarray(tones)
        .resize((70, 99), Image.Resampling.BILINEAR)
        .resize(PAGE, Image.Resampling.NEAREST)
    )
    x, y = rng.randrange(_NOISE_SLACK), rng.randrange(_NOISE_SLACK)
    grain = _grain(rng.choice(NOISE_SIGMAS)).crop((x, y, x + PAGE[0], y + PAGE[1]))
    return ImageChops.multiply(sheet, ImageChops.subtract(light, grain))


@cache
def _grain(sigma: float) -> Image.Image:
    """Pages cut their noise from this, since drawing it anew would take as long as all the rest."""
    shape = (PAGE[1] + _NOISE_SLACK, PAGE[0] + _NOISE_SLACK)
    darkening = np.random.default_rng(0).normal(1.5 * sigma, sigma, shape).round().clip(0)
    return Image.fromarray(darkening.astype(np.uint8)).convert("RGB")
