import numpy as np
from PIL import Image

from driftsight import fit
from driftsight.synthetic.patterns import pattern
from driftsight.synthetic.perturbations import to_jpeg
from tests.support import WINDOW

# So far down and across.
PLACES = [(0.25, 0.75), (0.7, 0.2)]
SCENE = np.array(pattern(0, (64, 48)))


def picture(seed, patch_at=None):
    """Of a steady scene, in which a chequered patch stands out even to random weights."""
    noise = np.random.default_rng(seed).normal(0, 8, SCENE.shape)
    pixels = (0.5 * SCENE + 64 + noise).astype(np.uint8)
    if patch_at:
        top, left = (np.multiply(patch_at, (48, 64)) - 6).astype(int)
        squares = (np.indices((12, 12)) // 4).sum(axis=0) % 2
        pixels[top : top + 12, left : left + 12] = np.array([(255, 0, 255), (0, 255, 0)])[squares]
    return to_jpeg(Image.fromarray(pixels))


def pictures(count, start=1000, patch_at=None):
    return [picture(seed, patch_at) for seed in range(start, start + count)]


HEALTHY = pictures(200, start=0)


def fitted(encoder, frames=HEALTHY, **options):
    return fit(frames, encoder=encoder, **{"precision": "float32", "window": WINDOW, "threads": 1} | options)


def hottest_place(heat):
    return tuple((np.array(np.unravel_index(heat.argmax(), heat.shape)) + 0.5) / heat.shape)
