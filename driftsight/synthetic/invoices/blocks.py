"""The header, the notes and the footer: rows of blocks of text."""

from random import Random
from typing import NamedTuple

from driftsight.synthetic.invoices.content import Content
from driftsight.synthetic.invoices.lettering import Font
from driftsight.synthetic.invoices.sketch import (
    BLACK,
    GREY,
    WHITE,
    Align,
    Colour,
    Look,
    Sketch,
    aligned,
    paler,
)
from driftsight.synthetic.invoices.template import Block, TextPart

GUTTER = 10
PADDING = 6


class Line(NamedTuple):
    text: str
    font: Font
    colour: Colour = BLACK
    # Stands at the right, across from the text.
    value: str = ""


def sketch_text(part: TextPart, width: int, content: Content, look: Look, rng: Random) -> Sketch:
    sketch, style, align = Sketch(), rng.choice(part.style), rng.choice(part.align)
    inset = 0 if style in ("plain", "rule") else PADDING
    y, row_gap = (0 if style == "plain" else PADDING), rng.randint(5, 12)
    for row in part.blocks:
        pitch, bottoms = (width - 2 * inset + GUTTER) // len(row), []
        for index, block in enumerate(row):
            span = (inset + index * pitch, inset + (index + 1) * pitch - GUTTER)
            lines = _lines(block, span[1] - span[0], content, look, rng)
            if style == "band":
                lines = [line._replace(colour=WHITE) for line in lines]
            side = _spread(index, len(row)) if align == "spread" else align
            bottoms.append(_write(sketch, lines, span, y, side, look))
        y = max(bottoms) + row_gap
    panel = (0, 0, width, y - row_gap + inset)
    if style == "rule":
        sketch.rule(rng.choice([look.accent, GREY]), 0, width, 0, rng.randint(1, 2))
    elif style == "boxed":
        sketch.frame(rng.choice([look.accent, GREY]), panel)
    elif style != "plain":
        sketch.fill(paler(look.accent, rng.uniform(0.84, 0.92) if style == "tinted" else 0), panel)
        sketch.marks.insert(0, sketch.marks.pop())  # Behind the text.
    return sketch


def _spread(index: int, count: int) -> Align:
    return "left" if index == 0 else "right" if index == count - 1 else "centre"


def _write(sketch: Sketch, lines: list[Line], span: tuple[int, int], y: int, align: Align, look: Look) -> int:
    for text, font, colour, value in lines:
        if value:
            width = min(span[1] - span[0], round(font.size * 14))
            left = aligned(width, span, align)
            split = left + width * 9 // 20
            sketch.write(text, font.styled(bold=True), colour, (left, split - 2), y)
            sketch.write(value, font, colour, (split, left + width), y, "right")
        elif text:
            sketch.write(text, font, colour, span, y, align)
        y += font.height + look.line_height - look.font.height
    return y


def _lines(block: Block, width: int, content: Content, look: Look, rng: Random) -> list[Line]:
    font, bold, small = look.font, look.font.styled(bold=True), look.font.styled(0.85)
    seller, buyer = content.seller, content.buyer
    match block:
        case "title":
            large = font.styled(rng.uniform(1.7, 2.6), bold=rng.random() < 0.7)
            return [Line(content.title, large, rng.choice([look.accent, BLACK]))]
        case "seller":
            return [Line(seller.name, bold), Line(seller.street, font), Line(seller.town, font)]
        case "buyer":
            address = [buyer.person, buyer.name, buyer.street, buyer.town][rng.randint(0, 1) :]
            heading = Line(rng.choice(["Bill to", "Customer", "INVOICE TO", "Sold to"]), bold, look.accent)
            return [heading, *(Line(text, font) for text in address)]
        case "details":
            return [Line(label, font, value=value) for label, value in content.details]
        case "contact" | "bank":
            return [Line(text, font) for text in (content.contact if block == "contact" else content.bank)]
        case "imprint":
            facts = [seller.name, seller.street, seller.town, *content.contact[:2], *content.bank]
            return _wrap(facts, font, width, " · ")
        case "notes":
            return [
                Line(rng.choice(["Notes", "Remarks"]), bold, look.accent),
                *_wrap(content.notes.split(), font, width),
            ]
        case "terms":
            return [Line("Terms", small.styled(bold=True)), *_wrap(content.terms.split(), small, width)]
        case "signature":
            return [Line("Kind regards,", font), Line("", font), Line(seller.person, bold)]


def _wrap(words: list[str], font: Font, width: int, between: str = " ") -> list[Line]:
    lines: list[list[str]] = []
    room = 0.0
    for word in words:
        needed = font.width(between + word)
        if needed > room:
            lines.append([])
            room = width
        lines[-1].append(word)
        room -= needed
    return [Line(between.join(line), font) for line in lines]
