"""Small pictures of frames, for people to look at."""

import base64
import io

from PIL import Image

from driftsight.features.decoding import Pixels, decode, upright_size
from driftsight.features.frames import Content

LONGEST_SIDE, QUALITY = 160, 70


def thumbnail(content: Content) -> str:
    """A JPEG in base64, of a picture that `decode` takes."""
    jpeg = io.BytesIO()
    Image.fromarray(small_pixels(content)).save(jpeg, "JPEG", quality=QUALITY, optimize=True)
    return base64.b64encode(jpeg.getvalue()).decode()


def small_pixels(content: Content, longest_side: int = LONGEST_SIDE) -> Pixels:
    width, height = upright_size(content)
    scale = min(1, longest_side / max(width, height))
    return decode(content, (max(1, round(width * scale)), max(1, round(height * scale))))
