"""From a seed to a scanned page and its masks."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

import numpy as np
from PIL import Image

from driftsight.synthetic.invoices.content import make_up
from driftsight.synthetic.invoices.drifts import Drift
from driftsight.synthetic.invoices.layout import Layout, lay_out
from driftsight.synthetic.invoices.lettering import word_boxes
from driftsight.synthetic.invoices.library import familiar_templates
from driftsight.synthetic.invoices.scanning import expose, print_out
from driftsight.synthetic.invoices.sketch import PAGE
from driftsight.synthetic.invoices.skew import Skew
from driftsight.synthetic.invoices.template import Template

CLASSES = ("background", "logo", "header", "table", "footer")
# A region reaches this many pixels beyond its ink.
PADDING = 2
# Both masks are skewed as one picture, in which this bit marks words.
_WORD = 128
_NO_DRIFT = Drift("colour", 0)


@dataclass(frozen=True, eq=False)
class Invoice:
    image: Image.Image
    # Each pixel's index into CLASSES.
    mask: np.ndarray
    # True inside the box of a word.
    text: np.ndarray
    template: str


def invoice(seed: int, drift: Drift | None = None, templates: Sequence[Template] | None = None) -> Invoice:
    """A seed gives the same content and the same scan under any drift."""
    # Each stage has its own random numbers, so that a change in one leaves the others as they were.
    writing, scanning, drifting = (Random(f"{stage} {seed}") for stage in ("writing", "scanning", "drifting"))
    drift = drift or _NO_DRIFT
    content = make_up(writing)
    template = drift.template(writing.choice(templates or familiar_templates()), drifting)
    layout = lay_out(template, content, writing)
    printed = print_out(layout, scanning)
    sheet = drift.on_paper(printed, drifting)
    inked = [part.box for part in layout.values()] if sheet is printed else [(0, 0, *PAGE)]
    skew = Skew.draw(drift.turn(drifting), scanning)
    scan = drift.in_scanner(expose(skew.sheet(sheet, inked), scanning), drifting)
    labels = np.asarray(skew.labels(_label(layout)))
    return Invoice(scan, labels & (_WORD - 1), labels >= _WORD, template.name)


def _label(layout: Layout) -> Image.Image:
    labels = np.zeros(PAGE[::-1], np.uint8)
    for name, part in layout.items():
        index = CLASSES.index(name) if name in CLASSES else 0
        left, top, right, bottom = part.box
        labels[top - PADDING : bottom + PADDING, left - PADDING : right + PADDING] = index
        for mark in part.sketch.marks:
            for left, top, right, bottom in (
                word_boxes(*mark.text, part.on_page(mark.box)) if mark.text else ()
            ):
                labels[top:bottom, left:right] = index | _WORD
    return Image.fromarray(labels)
