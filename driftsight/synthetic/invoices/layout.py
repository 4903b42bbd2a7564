"""Places a template's parts on the page, and checks that they fit."""

from collections import Counter
from itertools import combinations
from random import Random

from driftsight.errors import DriftsightError
from driftsight.synthetic.invoices.blocks import sketch_text
from driftsight.synthetic.invoices.content import Content, make_up
from driftsight.synthetic.invoices.lettering import Box, Font
from driftsight.synthetic.invoices.logos import ACCENTS, sketch_logo
from driftsight.synthetic.invoices.sketch import PAGE, PIXELS_PER_MM, Look, Placed, Sketch
from driftsight.synthetic.invoices.tables import sketch_table
from driftsight.synthetic.invoices.template import (
    LogoPart,
    Part,
    PartName,
    Range,
    TablePart,
    Template,
    TextPart,
)

Layout = dict[PartName, Placed]

# What printers leave blank, and the least gap between two parts.
MARGIN_MM = 6
GAP_MM = 2
# A template is accepted if a quarter of its trials fit, so that a page all but never runs out of attempts.
TRIALS = 40
ATTEMPTS = 500


def lay_out(template: Template, content: Content, rng: Random) -> Layout:
    """Draws from the template's ranges until all fits."""
    seen: Counter[str] = Counter()
    for attempt in range(ATTEMPTS):
        layout = _attempt(template, content, rng)
        # No draw makes a long name shorter, so in the end it is condensed as far as it takes.
        if not (found := problems(layout) if attempt < ATTEMPTS // 10 else _collisions(layout)):
            return layout
        seen.update(found)
    raise DriftsightError(f"The template {template.name} does not fit the page: {_commonest(seen)}.")


def check_fit(template: Template) -> None:
    rng = Random(0)
    failures = [found for _ in range(TRIALS) if (found := problems(_attempt(template, make_up(rng), rng)))]
    if len(failures) > TRIALS * 3 / 4:
        seen = Counter(problem for found in failures for problem in found)
        raise ValueError(f"{len(failures)} of {TRIALS} trial pages fail the layout check: {_commonest(seen)}")


def problems(layout: Layout) -> list[str]:
    cramped = [
        f"{name} is too narrow for its text" for name, part in layout.items() if part.sketch.is_cramped
    ]
    return cramped + _collisions(layout)


def _collisions(layout: Layout) -> list[str]:
    found = []
    for name, part in layout.items():
        left, top, right, bottom = part.box
        room = {"left": left, "top": top, "right": PAGE[0] - right, "bottom": PAGE[1] - bottom}
        found += [
            f"{name} comes within {MARGIN_MM} mm of the {edge} edge"
            for edge, pixels in room.items()
            if pixels < MARGIN_MM * PIXELS_PER_MM
        ]
    pairs = combinations(layout, 2)
    return found + [f"{a} and {b} overlap" for a, b in pairs if _touch(layout[a].box, layout[b].box)]


def _touch(a: Box, b: Box) -> bool:
    return max(a[0] - b[2], b[0] - a[2], a[1] - b[3], b[1] - a[3]) < GAP_MM * PIXELS_PER_MM


def _commonest(seen: Counter[str]) -> str:
    return "; ".join(problem for problem, _ in seen.most_common(3))


def _attempt(template: Template, content: Content, rng: Random) -> Layout:
    def pixels(millimetres: Range) -> int:
        return round(rng.uniform(*millimetres) * PIXELS_PER_MM)

    look = Look(
        Font(rng.choice(template.fonts), rng.uniform(8.4, 10.2)), rng.choice(ACCENTS), rng.uniform(1.2, 1.45)
    )
    margin = pixels(template.margin)
    layout: Layout = {}
    bottoms: dict[PartName | None, int] = {None: 0}
    for name, part in template.parts.items():
        bottoms[name] = bottoms[part.below]
        if isinstance(part, TextPart) and rng.random() >= part.chance:
            continue
        x = pixels(part.x) if part.x else margin
        width = pixels(part.width) if part.width else max(PAGE[0] - margin - x, 1)
        own_look = look._replace(font=look.font.styled(0.85)) if name == "footer" else look
        layout[name] = Placed(_sketch(part, width, content, own_look, rng), x, bottoms[name] + pixels(part.y))
        bottoms[name] = layout[name].box[3]
    return layout


def _sketch(part: Part, width: int, content: Content, look: Look, rng: Random) -> Sketch:
    if isinstance(part, LogoPart):
        return sketch_logo(part, width, content, look, rng)
    if isinstance(part, TablePart):
        return sketch_table(part, width, content, look, rng)
    assert isinstance(part, TextPart)
    return sketch_text(part, width, content, look, rng)
