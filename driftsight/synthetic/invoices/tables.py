"""The table of items, with its totals."""

from itertools import accumulate, pairwise
from random import Random

from driftsight.synthetic.invoices.content import Content
from driftsight.synthetic.invoices.sketch import BLACK, GREY, WHITE, Align, Look, Sketch, paler
from driftsight.synthetic.invoices.template import Column, TablePart, TableStyle

PADDING = 3
# Headings to choose from, share of the width, and alignment.
COLUMNS: dict[Column, tuple[list[str], float, Align]] = {
    "position": (["#", "No."], 1.0, "left"),
    "code": (["Code", "SKU", "Ref."], 1.6, "left"),
    "item": (["Item", "Description", "Product"], 4.2, "left"),
    "quantity": (["Qty", "Units"], 1.3, "right"),
    "price": (["Price", "Rate", "Each"], 1.9, "right"),
    "tax": (["VAT", "Tax"], 1.2, "right"),
    "amount": (["Amount", "Net", "Sum"], 2.3, "right"),
}


def sketch_table(part: TablePart, width: int, content: Content, look: Look, rng: Random) -> Sketch:
    sketch, style = Sketch(), rng.choice(part.style)
    count = rng.randint(round(part.rows[0]), round(part.rows[1]))
    height = look.font.height + rng.randint(4, 10)
    shares = list(accumulate((COLUMNS[column][1] for column in part.columns), initial=0.0))
    edges = [round(width * share / shares[-1]) for share in shares]
    _decorate(sketch, style, edges, count, height, look, rng)

    bold, ink = look.font.styled(bold=True), WHITE if style == "dark" else BLACK
    heading_ink = WHITE if style in ("band", "zebra", "dark") else rng.choice([look.accent, BLACK])
    in_capitals, drop = rng.choice([False, True]), (height - look.font.height + 1) // 2
    for column, (left, right) in zip(part.columns, pairwise(edges), strict=True):
        (headings, _, align), span = COLUMNS[column], (left + PADDING, right - PADDING)
        heading = rng.choice(headings)
        sketch.write(heading.upper() if in_capitals else heading, bold, heading_ink, span, drop, align)
        for row in range(count):
            sketch.write(_cell(column, row, content), look.font, ink, span, (row + 1) * height + drop, align)

    left, y = max(0, width - round(look.font.size * 16)), (count + 1) * height + 1
    split = left + (width - left) * 2 // 5
    for label, value in content.totals(count):
        font = bold if label == "Total" else look.font
        if label == "Total" and style in ("band", "zebra", "grid"):
            sketch.fill(paler(look.accent, 0.82), (left, y, width, y + height))
        elif label == "Total" and style != "bare":
            sketch.rule(look.accent, left, width, y)
        sketch.write(label, font, BLACK, (left + PADDING, split), y + drop)
        sketch.write(value, font, BLACK, (split, width - PADDING), y + drop, "right")
        y += height
    return sketch


def _cell(column: Column, row: int, content: Content) -> str:
    item = content.items[row]
    match column:
        case "position":
            return str(row + 1)
        case "code":
            return item.code
        case "item":
            return item.name
        case "quantity":
            return str(item.quantity)
        case "tax":
            return f"{content.tax_percent}%"
        case "price" | "amount":
            return content.money(item.price if column == "price" else item.amount)


def _decorate(
    sketch: Sketch, style: TableStyle, edges: list[int], count: int, height: int, look: Look, rng: Random
) -> None:
    width, bottom = edges[-1], (count + 1) * height
    line, tint = paler(rng.choice([look.accent, BLACK]), rng.uniform(0.3, 0.7)), paler(look.accent, 0.88)
    if style in ("band", "zebra", "dark"):
        sketch.fill(look.accent, (0, 0, width, bottom if style == "dark" else height))
    if style == "grid":
        sketch.fill(tint, (0, 0, width, height))
    if style == "zebra":
        for y in range(2 * height, bottom, 2 * height):
            sketch.fill(tint, (0, y, width, y + height))
    if style in ("band", "lines", "grid", "dark"):
        for y in range(height, bottom + 1, height):
            sketch.rule(line, 0, width, y)
    if style in ("lines", "open", "columns"):
        sketch.rule(look.accent, 0, width, height - 1, 2)
    if style in ("open", "zebra"):
        sketch.rule(GREY, 0, width, bottom)
    if style in ("grid", "columns"):
        sketch.frame(line, (0, 0, width, bottom + 1))
        for x in edges[1:-1]:
            sketch.fill(line, (x, 0, x + 1, bottom))
