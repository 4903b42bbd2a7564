"""A page with its labels, from the generator or from files."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from driftsight.errors import BadFrameError, DriftsightError
from driftsight.features.decoding import Pixels, decode
from driftsight.features.frames import Content
from driftsight.models.segmentation.network import SegmenterDesign
from driftsight.synthetic.invoices import CLASSES, Drift, invoice

# In a mask, a pixel that counts for no class.
UNLABELLED = 255

Mask = NDArray[np.uint8]
Purpose = Literal["training", "validation", "evaluation", "study"]


class Arrays(NamedTuple):
    image: Pixels
    # How much of each pixel is text, from 0 to 255.
    text: Mask
    mask: Mask


@dataclass(frozen=True)
class Page:
    image: Content
    # Of a page that is only to be predicted, all UNLABELLED.
    mask: Mask
    text: NDArray[np.bool_]

    def resized(self, size: tuple[int, int]) -> Arrays:
        """The picture is decoded as the monitor decodes it."""
        text = Image.fromarray(self.text).convert("L").resize(size, Image.Resampling.BOX)
        mask = Image.fromarray(self.mask).resize(size, Image.Resampling.NEAREST)
        with naming(self.image):
            return Arrays(decode(self.image, size).copy(), np.array(text), np.array(mask))


@contextmanager
def naming(image: Content) -> Iterator[None]:
    """A bad page stops the job, since passing over it would change a model or its score unseen."""
    try:
        yield
    except BadFrameError as error:
        raise DriftsightError(f"{image!s} cannot be used: {error}.") from None


# Pages are large, so lists hold the means to make them.
LazyPage = Callable[[], Page]


def generated(
    design: SegmenterDesign, count: int, purpose: Purpose, seed: int = 0, drift: Drift | None = None
) -> Sequence[LazyPage]:
    """Invoices that no other purpose or seed gives, nor `documents generate`."""
    if design.classes != CLASSES:
        raise DriftsightError(
            f"Generated invoices have the classes {', '.join(CLASSES)}. Name a folder of pages."
        )
    first = int.from_bytes(f"{purpose} {seed}".encode()) << 64
    return [partial(_generate, first + index, drift) for index in range(count)]


def _generate(seed: int, drift: Drift | None) -> Page:
    made = invoice(seed, drift)
    return Page(made.image, made.mask, made.text)
