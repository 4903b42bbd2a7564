"""Lays a heat map over a picture."""

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image

# Red, green, blue and opacity at even steps of heat. Cold parts stay clear, so the picture can be read.
RISING = np.array([(120, 20, 120, 0), (200, 30, 80, 110), (250, 100, 20, 170), (255, 235, 70, 200)])
DIVERGING = np.array(
    [(20, 90, 255, 210), (60, 140, 255, 140), (255, 255, 255, 0), (255, 90, 50, 140), (240, 20, 20, 210)]
)
# How much colour and light the picture keeps, so that its own reds are not taken for heat.
COLOUR_KEPT, LIGHT_KEPT = 0.35, 0.8
# A few pixels of a gradient can be far above the rest, and would leave the map cold.
HOTTEST_QUANTILE = 0.995


def heat_overlay(pixels: NDArray[np.uint8], heat: ArrayLike) -> Image.Image:
    """`heat` is stretched over the RGB `pixels`. If any of it is negative, red is for and blue against."""
    grey = pixels.mean(axis=2, keepdims=True)
    muted = Image.fromarray((LIGHT_KEPT * (grey + COLOUR_KEPT * (pixels - grey))).astype(np.uint8))
    layer = _heat_layer(heat, muted.size)
    return Image.alpha_composite(muted.convert("RGBA"), layer).convert("RGB")


def _heat_layer(heat: ArrayLike, size: tuple[int, int]) -> Image.Image:
    """The colours alone, as RGBA of this width and height."""
    values = np.nan_to_num(np.asarray(heat, np.float64), posinf=0, neginf=0)
    sizes = np.abs(values)
    hottest = float(np.quantile(sizes, HOTTEST_QUANTILE, method="higher") or sizes.max() or 1)
    colours, coldest = (DIVERGING, -1) if values.min() < 0 else (RISING, 0)
    shares, steps = stretched(values / hottest, size), np.linspace(coldest, 1, len(colours))
    channels = [np.interp(shares, steps, channel).astype(np.uint8) for channel in colours.T]
    return Image.fromarray(np.stack(channels, axis=2))


def stretched(heat: ArrayLike, size: tuple[int, int]) -> NDArray[np.float32]:
    """A map at another width and height."""
    return np.asarray(Image.fromarray(np.asarray(heat, np.float32)).resize(size, Image.Resampling.BILINEAR))
