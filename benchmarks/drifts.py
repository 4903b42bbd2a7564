"""The pictures and changes that the detection benchmarks share."""

import numpy as np
from PIL import Image

SIZE = (160, 160)


def load(files):
    return [Image.open(file).convert("RGB").resize(SIZE, Image.Resampling.BICUBIC) for file in files]


def vignette(image):
    """Corners darkened by 40%, as by another lens."""
    y, x = np.ogrid[-1 : 1 : image.height * 1j, -1 : 1 : image.width * 1j]
    return Image.fromarray((np.asarray(image) * (1 - 0.2 * (x**2 + y**2))[..., None]).astype(np.uint8))


def pixelate(image, factor=2):
    """A lower resolution, scaled up again without smoothing."""
    return image.reduce(factor).resize(image.size, Image.Resampling.NEAREST)


def tilt(image, degrees=8):
    """Turned, as after a knock. The picture is mirrored into the corners."""
    margin = image.width // 8
    padded = Image.fromarray(np.pad(image, [(margin, margin), (margin, margin), (0, 0)], "reflect"))
    turned = padded.rotate(degrees, Image.Resampling.BICUBIC)
    return turned.crop((margin, margin, margin + image.width, margin + image.height))


# Nothing in the product was chosen by these.
UNSEEN = {"vignette": vignette, "pixelate": pixelate, "tilt": tilt}
