"""Made-up logos: an emblem of simple shapes, and the seller's name."""

import math
from functools import partial
from random import Random

from PIL import Image, ImageDraw

from driftsight.synthetic.invoices.content import Content
from driftsight.synthetic.invoices.lettering import Font, stencil
from driftsight.synthetic.invoices.sketch import (
    BLACK,
    PIXELS_PER_MM,
    WHITE,
    Colour,
    Look,
    Mark,
    Sketch,
    aligned,
    paler,
)
from driftsight.synthetic.invoices.template import LogoPart

ACCENTS: list[Colour] = [
    (31, 58, 95), (140, 32, 36), (28, 100, 62), (60, 60, 64), (92, 56, 128), (0, 112, 128),
    (200, 92, 20), (24, 96, 184), (176, 36, 96), (112, 80, 44), (20, 20, 24), (96, 120, 28),
]  # fmt: skip


def sketch_logo(part: LogoPart, width: int, content: Content, look: Look, rng: Random) -> Sketch:
    sketch, span = Sketch(), (0, width)
    style, align = rng.choice(part.style), rng.choice(part.align)
    side = round(rng.uniform(*part.size) * PIXELS_PER_MM)
    name, trade = content.seller.brand.split()
    name = rng.choice([name, name.upper()])
    font = Font(rng.choice(["ubuntu", "source-serif", "fira-sans", "space-mono"]), side * 0.42, bold=True)
    name_width, gap = math.ceil(font.width(name)), side // 5
    if style == "badge":
        full = min(width, name_width + 4 * gap)
        left = aligned(full, span, align)
        sketch.marks.append(
            Mark(look.accent, (left, 0, left + full, side), partial(_plate, full, side, rng.random()))
        )
        sketch.write(name, font, WHITE, (left + gap, left + full - gap), (side - font.height) // 2, "centre")
        return sketch
    full = min(
        width, {"beside": side + gap + name_width, "above": max(side, name_width), "emblem": side}[style]
    )
    left = aligned(full, span, align)
    emblem_left = left + (full - side) // 2 if style == "above" else left
    colour = rng.choice([look.accent, look.accent, rng.choice(ACCENTS)])
    shape = partial(emblem, side, name[0], rng.getrandbits(32))
    sketch.marks.append(Mark(colour, (emblem_left, 0, emblem_left + side, side), shape))
    ink = rng.choice([look.accent, BLACK])
    if style == "above":
        sketch.write(name, font.styled(0.85, bold=True), ink, (left, left + full), side + 2, "centre")
    elif style == "beside":
        beside, top = (left + side + gap, left + full), side // 9
        sketch.write(name, font, ink, beside, top)
        sketch.write(trade, font.styled(0.58), paler(ink, 0.2), beside, top + font.height)
    return sketch


def emblem(side: int, letter: str, seed: int) -> Image.Image:
    """A stencil: a solid outer shape with a motif cut out of it."""
    rng, size = Random(seed), side * 2
    shape = Image.new("L", (size, size))
    draw, middle, whole = ImageDraw.Draw(shape), size / 2, (0, 0, size - 1, size - 1)
    outline = rng.choice(["disc", "tile", "polygon", "quarters"])
    if outline == "disc":
        draw.ellipse(whole, 255)
    elif outline == "tile":
        draw.rounded_rectangle(whole, rng.uniform(0, 0.3) * size, 255)
    elif outline == "polygon":
        draw.regular_polygon((middle, middle, middle), rng.choice([4, 5, 6, 8]), rng.choice([0, 45, 90]), 255)
    else:
        for start in range(0, 360, 90):
            draw.pieslice(whole, start + 3, start + 87, rng.choice([130, 190, 255]))
    motif, radius = rng.choice(["letter", "ring", "polygon", "bars", "slash"]), size * rng.uniform(0.22, 0.32)
    if motif == "letter":
        font = Font(rng.choice(["ubuntu", "source-serif"]), size * 0.62, bold=True)
        cut = stencil(letter, font, round(font.width(letter)))
        shape.paste(0, ((size - cut.width) // 2, (size - cut.height) // 2 + size // 30), cut)
    elif motif == "ring":
        draw.circle((middle, middle), radius, outline=0, width=size // 10)
    elif motif == "polygon":
        draw.regular_polygon((middle, middle, radius), rng.randint(3, 6), rng.randrange(90), 0)
    elif motif == "bars":
        for step in (-1, 0, 1):
            x = middle + step * size / 6
            draw.line((x, middle + radius, x, middle - radius * rng.random()), 0, size // 9)
    else:
        for shift in (-size / 8, size / 8):
            draw.line((shift, size, size + shift, 0), 0, size // 14)
    return shape.reduce(2)


def _plate(width: int, height: int, roundness: float) -> Image.Image:
    plate = Image.new("L", (2 * width, 2 * height))
    ImageDraw.Draw(plate).rounded_rectangle((0, 0, *plate.size), int(roundness * height), 255)
    return plate.reduce(2)
