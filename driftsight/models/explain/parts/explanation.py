"""Explains one picture's class by its parts (Garcea 2023, section 3.3.2)."""

from dataclasses import dataclass

import numpy as np
import torch
from scipy import ndimage

from driftsight.detectors.arrays import Floats
from driftsight.errors import DriftsightError
from driftsight.features.decoding import Pixels
from driftsight.features.heat import stretched
from driftsight.models.explain.parts.ablation import ablated, combined, drop, mask_of
from driftsight.models.explain.parts.classifier import PartClassifier
from driftsight.models.explain.parts.findings import Explanation, Finding, Thresholds
from driftsight.models.explain.parts.frozen import FrozenFeatures
from driftsight.models.explain.parts.wholes import Whole, short_name
from driftsight.models.explain.subjects import Subject

# A part's map always has a hottest place, even in a picture that does not show the part.
SEEN_CHANCE = 0.5


@dataclass(frozen=True)
class PartMaps:
    # Parts x H x W, each scaled to a peak of 1.
    heat: Floats
    # For each part, the separate places that show it.
    places: list[int]


class Explainer:
    def __init__(self, subject: Subject, classifier: PartClassifier, thresholds: Thresholds) -> None:
        self.subject, self.classifier, self.thresholds = subject, classifier, thresholds
        self._frozen = FrozenFeatures(subject, classifier.design.layers)
        if self._frozen.fingerprint != classifier.design.fingerprint:
            raise DriftsightError(
                f"These parts were learned on other weights than {subject.name} has. Train them again."
            )

    @torch.no_grad()
    def maps(self, pixels: Pixels) -> PartMaps:
        features = self._frozen.of(pixels)
        heat = np.stack([stretched(each, self.subject.size) for each in self.classifier.grad_cam(features)])
        chance, likeliest = self.classifier(features.permute(1, 2, 0)).sigmoid().max(2)
        places = [_places(((likeliest == at) & (chance > SEEN_CHANCE)).numpy()) for at in range(len(heat))]
        return PartMaps(heat / np.maximum(heat.max((1, 2), keepdims=True), 1e-12), places)

    def explain(self, pixels: Pixels, whole: Whole | None = None) -> Explanation:
        """`pixels` are at the model's size. With no `whole`, the model's top class is explained."""
        [probabilities] = self.subject.probabilities(pixels[None])
        top = int(probabilities.argmax())
        top_name = short_name(self.subject.labels[top])
        whole = whole or Whole(top_name, (top,))
        score, maps = float(whole.score(probabilities)), self.maps(pixels)
        drops, seen = np.zeros(len(maps.heat)), np.flatnonzero(maps.places)
        if len(seen):
            without = np.stack([ablated(pixels, mask_of(heat)) for heat in maps.heat[seen]])
            drops[seen] = [drop(score, after) for after in whole.score(self.subject.probabilities(without))]
        findings = [
            Finding(
                part.name,
                part.f1,
                float(lost),
                self.thresholds.judge(score, part.f1, lost, places),
                places,
                heat,
            )
            for part, lost, places, heat in zip(
                self.classifier.design.parts, drops, maps.places, maps.heat, strict=True
            )
        ]
        return Explanation(
            whole.name,
            score,
            rival=None if score >= probabilities[top] else top_name,
            findings=sorted(findings, key=lambda finding: (not finding.places, -finding.drop)),
            heat=combined(maps.heat, drops),
        )


def _places(cells: np.ndarray) -> int:
    """Specks beside a far larger patch are not a second wheel."""
    sizes = np.bincount(ndimage.label(cells, np.ones((3, 3)))[0].ravel())[1:]
    return int((sizes > sizes.max(initial=0) / 3).sum())
