"""The class that is explained. One word, such as car, may stand for several of a model's labels."""

from dataclasses import dataclass

import numpy as np

from driftsight.detectors.arrays import Floats
from driftsight.models.explain.parts.names import spelled
from driftsight.models.explain.subject import Subject

# ImageNet has no car. These are its ten kinds of one, and the pickup.
CARS = (
    "ambulance",
    "beach wagon",
    "cab",
    "convertible",
    "jeep",
    "limousine",
    "minivan",
    "model t",
    "racer",
    "sports car",
    "pickup",
)


@dataclass(frozen=True)
class Whole:
    name: str
    labels: tuple[int, ...]

    def score(self, probabilities: Floats) -> Floats:
        """Their sum, so that a picture that turns from a minivan into a cab has lost nothing as a car."""
        return np.asarray(probabilities[..., self.labels].sum(-1))


def whole_named(spelt: str, subject: Subject) -> Whole:
    """From a label, its number, a known group, or NAME=LABEL+LABEL."""
    name, _, members = spelt.rpartition("=")
    names = [short_name(label) for label in subject.labels]
    if spelled(spelt) == "car" and "car" not in names and set(CARS) <= set(names):
        return Whole("car", tuple(sorted(map(names.index, CARS))))
    found = sorted({subject.class_number(member) for member in members.split("+")})
    return Whole(name.strip() or " or ".join(names[at] for at in found), tuple(found))


def short_name(label: str) -> str:
    """An ImageNet label lists its synonyms."""
    return spelled(label.partition(",")[0])
