"""Writes a labelled folder of invoices, as training reads it."""

import csv
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import NamedTuple, Self

from PIL import Image

from driftsight.errors import DriftsightError
from driftsight.files import check_new_folder
from driftsight.synthetic.invoices.drifts import Drift
from driftsight.synthetic.invoices.page import CLASSES, invoice
from driftsight.synthetic.invoices.template import Template, parse_range

MANIFEST = "manifest.csv"
# So that a mask can be looked at. Its pixels are still indices into the classes.
PALETTE = [255, 255, 255, 230, 159, 0, 86, 180, 233, 0, 158, 115, 204, 121, 167]
# Each folder's seed owns this many seeds of pages, none of which is a small number.
SEEDS_PER_FOLDER = 2**32


@dataclass(frozen=True)
class DriftRange:
    kind: str
    strengths: tuple[float, float]

    @classmethod
    def parse(cls, text: str) -> Self:
        """
        >>> DriftRange.parse("colour:0.2-1")
        DriftRange(kind='colour', strengths=(0.2, 1.0))
        """
        kind, colon, strengths = text.partition(":")
        try:
            return cls(Drift(kind.strip().lower()).kind, parse_range(strengths if colon else 1, 0, 1))
        except ValueError as error:
            raise DriftsightError(f"The strength in {text!r}: {error}.") from None


class Order(NamedTuple):
    name: str
    seed: int
    drift: Drift | None


def plan(count: int, seed: int, drifts: Sequence[DriftRange], share: float) -> Iterator[Order]:
    """The drifted pages are spread evenly among the others, and take the drifts in turn."""
    rng = Random(f"strengths {seed}")
    for index in range(count):
        drift, drifted_so_far = None, int(index * share + 0.5)
        if drifts and int((index + 1) * share + 0.5) > drifted_so_far:
            chosen = drifts[drifted_so_far % len(drifts)]
            drift = Drift(chosen.kind, round(rng.uniform(*chosen.strengths), 4))
        yield Order(f"{seed}-{index:06}", (seed + 1) * SEEDS_PER_FOLDER + index, drift)


def write_folder(folder: Path, orders: Iterable[Order], templates: Sequence[Template]) -> Iterator[Order]:
    """Yields each order once it is written. The manifest lists only whole pages."""
    check_new_folder(folder)
    for part in ("images", "masks", "text"):
        (folder / part).mkdir(parents=True)
    (folder / "classes.txt").write_text("".join(f"{name}\n" for name in CLASSES), encoding="utf-8")
    with (folder / MANIFEST).open("x", encoding="utf-8", newline="") as file:
        manifest = csv.writer(file, lineterminator="\n")
        manifest.writerow(["path", "template", "drift", "strength"])
        for order in orders:
            name, seed, drift = order
            page, path = invoice(seed, drift, templates), f"images/{name}.jpg"
            page.image.save(folder / path, quality=90)
            mask = Image.fromarray(page.mask)
            mask.putpalette(PALETTE)
            mask.save(folder / "masks" / f"{name}.png", compress_level=1)
            Image.fromarray(page.text).save(folder / "text" / f"{name}.png", compress_level=1)
            manifest.writerow(
                [path, page.template, *((drift.kind, drift.strength) if drift else ("none", 0))]
            )
            yield order
