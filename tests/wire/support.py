import io

import numpy as np
import pytest
from PIL import Image

from driftsight.errors import BadFrameError
from driftsight.service.wire.decoder import Decoder
from driftsight.settings import FormatOptions
from tests.wire.clients import pixels_of


def noise(seed=0, shape=(12, 10, 3)):
    return np.random.default_rng(seed).integers(0, 256, shape, np.uint8)


def png(pixels):
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "PNG")
    return file.getvalue()


PNG = png(noise())


def decoder(reference=None, **options):
    return Decoder(FormatOptions(**options), reference)


def decode(sent, reference=None, **options):
    return decoder(reference, **options).decode(sent.message())


def contents(sent, reference=None, **options):
    return [frame.content for frame in decode(sent, reference, **options).frames]


def shown(sent, reference=None, **options):
    """The frames' pixels, however they came."""
    found = contents(sent, reference, **options)
    return np.stack([pixels_of(one) if isinstance(one, bytes) else one for one in found])


def streams(sent, **options):
    return [frame.stream for frame in decode(sent, **options).frames]


def refusal(sent, reference=None, **options):
    """As "reason: message". It must come from a check, not from the net under them."""
    with pytest.raises(BadFrameError) as raised:
        decode(sent, reference, **options)
    assert raised.value.__cause__ is None
    return f"{raised.value.reason}: {raised.value}"
