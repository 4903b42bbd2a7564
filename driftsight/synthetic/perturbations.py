"""Mild changes to a picture, of the kinds that cameras and scanners suffer."""

import io
import zlib
from collections.abc import Callable

import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageFont


def blur(image: Image.Image, radius: float = 1.0) -> Image.Image:
    return image.filter(ImageFilter.GaussianBlur(radius))


def tint(image: Image.Image, gains: tuple[float, float, float] = (1.0, 0.93, 0.78)) -> Image.Image:
    return _from_floats(np.asarray(image) * gains)


def fog(image: Image.Image) -> Image.Image:
    return _from_floats(np.asarray(image) * 0.6 + 80)


def noise(image: Image.Image, sigma: float = 10.0) -> Image.Image:
    """Seeded by the picture itself, so that it repeats."""
    pixels = np.asarray(image)
    return _from_floats(
        pixels + np.random.default_rng(zlib.crc32(pixels.tobytes())).normal(0, sigma, pixels.shape)
    )


def recompress(image: Image.Image, quality: int = 25) -> Image.Image:
    return Image.open(io.BytesIO(to_jpeg(image, quality))).convert("RGB")


def watermark(image: Image.Image) -> Image.Image:
    marked = image.copy()
    font = ImageFont.load_default(max(1, round(image.width * 34 / 160)))
    centre = (image.width / 2, image.height / 2)
    mask = Image.new("L", image.size)
    ImageDraw.Draw(mask).text(centre, "DRAFT", fill=70, font=font, anchor="mm")
    marked.paste("white", mask=mask)
    return marked


def to_jpeg(image: Image.Image, quality: int = 90) -> bytes:
    buffer = io.BytesIO()
    image.save(buffer, "JPEG", quality=quality)
    return buffer.getvalue()


def _from_floats(pixels: np.ndarray) -> Image.Image:
    return Image.fromarray(pixels.round().clip(0, 255).astype(np.uint8))


PERTURBATIONS: dict[str, Callable[[Image.Image], Image.Image]] = {
    "watermark": watermark,
    "tint": tint,
    "blur": blur,
    "noise": noise,
    "jpeg": recompress,
    "fog": fog,
}
