"""Small pictures of frames, for people to look at."""

import base64
import io

from PIL import Image

from driftsight.features.decoding import decode, upright_size
from driftsight.features.frames import Content

LONGEST_SIDE, QUALITY = 160, 70


def thumbnail(content: Content) -> str:
    """A JPEG in base64, of a picture that `decode` takes."""
    width, height = upright_size(content)
    scale = min(1, LONGEST_SIDE / max(width, height))
    pixels, jpeg = (
        decode(content, (max(1, round(width * scale)), max(1, round(height * scale)))),
        io.BytesIO(),
    )
    Image.fromarray(pixels).save(jpeg, "JPEG", quality=QUALITY, optimize=True)
    return base64.b64encode(jpeg.getvalue()).decode()
