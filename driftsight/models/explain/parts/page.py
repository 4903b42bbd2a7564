"""The page of `parts explain`: a summary for each class, and then each picture with its reasons."""

import base64
import io
from collections import defaultdict
from pathlib import Path
from xml.etree.ElementTree import Element

import numpy as np
from PIL import Image

from driftsight.features.decoding import decode, upright_size
from driftsight.features.frames import Content
from driftsight.features.heat import heat_overlay, stretched
from driftsight.models.explain.parts.ablation import MASK_PERCENTILE, ablated, mask_of
from driftsight.models.explain.parts.findings import (
    SUMMARY_HEADERS,
    ClassSummary,
    Explanation,
    Thresholds,
    percent,
)
from driftsight.reports.page import section, table, tag, write_page

MOST_PICTURES = 100
SHOWN_SIDE = 256


class PartsPage:
    def __init__(self, model: str, thresholds: Thresholds) -> None:
        self._model, self._thresholds = model, thresholds
        self.classes: dict[str, ClassSummary] = defaultdict(ClassSummary)
        self._pictures: list[Element] = []

    def add(self, name: str, content: Content, explanation: Explanation) -> None:
        if len(self._pictures) < MOST_PICTURES:
            self._pictures.append(_picture(name, content, explanation))
        self.classes[explanation.whole].add(explanation)

    def write(self, path: Path) -> None:
        total = sum(each.pictures + each.doubted for each in self.classes.values())
        how = (
            f"A part explains a class if greying the hottest {100 - MASK_PERCENTILE}% of its map takes more "
            f"than {percent(self._thresholds.drop)} off the class's score, and its calibrated F1 is above "
            f"{self._thresholds.f1:g}. Neighbouring parts share pixels, so drops do not add up."
        )
        if total > MOST_PICTURES:
            how += f" The first {MOST_PICTURES} of {total:,} pictures are shown; the summary counts them all."
        ranked = sorted(self.classes.items(), key=lambda item: -item[1].pictures) if total > 1 else []
        summaries = (
            section(f"Summary: {name}", f"{summary.counts}.", table(SUMMARY_HEADERS, summary.rows()))
            for name, summary in ranked
        )
        title = f"The parts that {self._model} relies on"
        write_page(path, title, tag("p", how, class_="note"), *summaries, *self._pictures)


def _picture(name: str, content: Content, explanation: Explanation) -> Element:
    sides = upright_size(content)
    width, height = (max(round(side * SHOWN_SIDE / max(sides)), 1) for side in sides)
    pixels = decode(content, (width, height))
    # A sum of many maps is warm everywhere.
    overall = heat_overlay(pixels, (explanation.heat - np.median(explanation.heat)).clip(min=0))
    tiles = [_tile("Picture", "", Image.fromarray(pixels)), _tile("All parts", "weighted by drop", overall)]
    tiles += [
        _tile(each.part, f"drop {percent(each.drop)}", heat_overlay(pixels, each.heat * mask_of(each.heat)))
        for each in explanation.reasons
    ]
    seen = [each for each in explanation.findings if each.places]
    greyed = (
        _tile(
            each.part,
            f"drop {percent(each.drop)}, F1 {each.f1:.2f}: {each.verdict}",
            Image.fromarray(ablated(pixels, stretched(mask_of(each.heat), (width, height)) > 0.5)),
        )
        for each in seen
    )
    unseen = ", ".join(each.part for each in explanation.findings if not each.places) or "none"
    details = tag(
        "details",
        tag("summary", "Each part greyed out"),
        tag("div", *greyed, class_="tiles"),
        tag("p", f"Not seen: {unseen}.", class_="note"),
    )
    note = f"{name}: {explanation.whole} scores {explanation.score:.1%}."
    return section(explanation.sentence, note, tag("div", *tiles, class_="tiles"), details)


def _tile(title: str, remark: str, picture: Image.Image) -> Element:
    picture.save(file := io.BytesIO(), "JPEG", quality=75)
    source = "data:image/jpeg;base64," + base64.b64encode(file.getvalue()).decode()
    return tag(
        "figure", tag("img", src=source, alt=title), tag("figcaption", f"{title} ", tag("small", remark))
    )
