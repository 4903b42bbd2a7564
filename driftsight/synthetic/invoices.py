"""Scanned invoices with made-up content."""

import random
from datetime import date, timedelta
from functools import cache

from PIL import Image, ImageDraw, ImageFont

PAGE = (420, 594)
MARGIN = 32
INKS = ["#1f3a5f", "#7a1f1f", "#1f5f3a", "#444444", "#5a3a7a"]
NAME_STARTS = ["Alder", "Brook", "Copper", "Dune", "Ember", "Fern", "Granite", "Harbour", "Iris", "Juniper"]
NAME_ENDS = ["Tools", "Freight", "Paper", "Foods", "Optics", "Textiles", "Works", "Supply"]
GOODS = [
    "Steel brackets",
    "Copy paper",
    "Cable, 5 m",
    "Pallet wrap",
    "Toner",
    "Delivery",
    "Repair, 1 h",
    "Labels",
]


@cache
def _font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size)


def invoice(seed: int, paper: str = "white") -> Image.Image:
    """The same seed gives the same invoice, on any colour of paper."""
    rng = random.Random(seed)
    page = Image.new("RGB", PAGE, paper)
    draw, ink = ImageDraw.Draw(page), rng.choice(INKS)
    _draw_table(draw, rng, ink, top=_draw_header(draw, rng, ink))
    footer = f"Payable within {rng.choice([14, 30, 60])} days. Reference {rng.randrange(10**7, 10**8)}."
    draw.text((PAGE[0] / 2, PAGE[1] - MARGIN), footer, "#555555", _font(9), anchor="mm")
    return page.rotate(rng.gauss(0, 0.6), Image.Resampling.BILINEAR, fillcolor=paper)


def _company(rng: random.Random) -> str:
    return f"{rng.choice(NAME_STARTS)} {rng.choice(NAME_ENDS)}"


def _draw_header(draw: ImageDraw.ImageDraw, rng: random.Random, ink: str) -> int:
    radius, right = rng.randint(16, 26), PAGE[0] - MARGIN
    draw.regular_polygon(
        (MARGIN + radius, MARGIN + radius, radius), rng.randint(3, 8), rng.randrange(90), ink
    )
    draw.text((MARGIN + 2 * radius + 10, MARGIN + radius), _company(rng), ink, _font(16), anchor="lm")
    draw.text((right, MARGIN), "INVOICE", "black", _font(rng.randint(16, 22)), anchor="ra")
    issued = date(2025, 1, 1) + timedelta(rng.randrange(365))
    top = rng.randint(100, 130)
    draw.text((right, top), f"No. {rng.randrange(1000, 9999)}\n{issued}", "black", _font(11), anchor="ra")
    address = f"Bill to\n{_company(rng)}\n{rng.randint(1, 200)} {rng.choice(NAME_STARTS)} Street"
    draw.text((MARGIN, top), address, "black", _font(11))
    return top + rng.randint(65, 90)


def _draw_table(draw: ImageDraw.ImageDraw, rng: random.Random, ink: str, top: int) -> None:
    right, row_height = PAGE[0] - MARGIN, rng.randint(19, 25)
    items = [(rng.choice(GOODS), rng.randint(1, 40), rng.uniform(2, 90)) for _ in range(rng.randint(3, 9))]
    rows = [
        ("Item", "Quantity", "Amount"),
        *((name, str(count), f"{count * price:,.2f}") for name, count, price in items),
        ("", "Total", f"{sum(count * price for _, count, price in items):,.2f}"),
    ]
    draw.rectangle((MARGIN, top, right, top + row_height), ink)
    for index, row in enumerate(rows):
        middle = top + (index + 0.5) * row_height
        for text, x, anchor in zip(row, (MARGIN + 6, right - 90, right - 6), ("lm", "rm", "rm"), strict=True):
            draw.text((x, middle), text, "black" if index else "white", _font(11), anchor=anchor)
        draw.line((MARGIN, middle + row_height / 2, right, middle + row_height / 2), "#bbbbbb")
