"""One part of a page as a list of marks, which can be measured and moved before anything is printed."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Literal, NamedTuple

from PIL import Image

from driftsight.synthetic.invoices.lettering import Box, Font, stencil

Colour = tuple[int, int, int]
Align = Literal["left", "centre", "right"]

PAGE = (420, 594)
PIXELS_PER_MM = 2
BLACK, WHITE, GREY = (16, 16, 20), (255, 255, 255), (150, 150, 150)
# Text that is too wide for its place is condensed, down to this share of its width.
TIGHTEST = 0.65


class Look(NamedTuple):
    """What the parts of one page share."""

    font: Font
    accent: Colour
    leading: float

    @property
    def line_height(self) -> int:
        return round(self.font.size * self.leading)


class Mark(NamedTuple):
    colour: Colour
    box: Box
    # Makes the shape. Without it, the box is filled.
    shape: Callable[[], Image.Image] | None = None
    text: tuple[str, Font] | None = None


class Sketch:
    def __init__(self) -> None:
        self.marks: list[Mark] = []
        self.is_cramped = False

    def fill(self, colour: Colour, box: Box) -> None:
        self.marks.append(Mark(colour, box))

    def rule(self, colour: Colour, left: int, right: int, y: int, weight: int = 1) -> None:
        self.fill(colour, (left, y, right, y + weight))

    def frame(self, colour: Colour, box: Box) -> None:
        left, top, right, bottom = box
        self.rule(colour, left, right, top)
        self.rule(colour, left, right, bottom - 1)
        self.fill(colour, (left, top, left + 1, bottom))
        self.fill(colour, (right - 1, top, right, bottom))

    def write(
        self, text: str, font: Font, colour: Colour, span: tuple[int, int], y: int, align: Align = "left"
    ) -> None:
        natural = math.ceil(font.width(text))
        width = max(1, min(natural, span[1] - span[0]))
        self.is_cramped |= width < TIGHTEST * natural
        left = aligned(width, span, align)
        box = (left, y, left + width, y + font.height)
        self.marks.append(Mark(colour, box, partial(stencil, text, font, width), (text, font)))

    @cached_property
    def bounds(self) -> Box:
        """To be read once the sketch is finished."""
        lefts, tops, rights, bottoms = zip(*[mark.box for mark in self.marks], strict=True)
        return min(lefts), min(tops), max(rights), max(bottoms)


@dataclass(frozen=True)
class Placed:
    sketch: Sketch
    x: int
    y: int

    def on_page(self, box: Box) -> Box:
        return box[0] + self.x, box[1] + self.y, box[2] + self.x, box[3] + self.y

    @property
    def box(self) -> Box:
        return self.on_page(self.sketch.bounds)


def aligned(width: int, span: tuple[int, int], align: Align) -> int:
    """The left edge of something `width` wide."""
    return span[0] + int((span[1] - span[0] - width) * {"left": 0, "centre": 0.5, "right": 1}[align])


def paler(colour: Colour, share: float) -> Colour:
    red, green, blue = colour
    return (
        round(red + (255 - red) * share),
        round(green + (255 - green) * share),
        round(blue + (255 - blue) * share),
    )
