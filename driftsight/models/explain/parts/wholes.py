"""The class that is explained. One word, such as car, may stand for several of a model's labels."""

from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches

import numpy as np

from driftsight.detectors.arrays import Floats
from driftsight.errors import DriftsightError
from driftsight.models.explain.parts.names import spelled

# ImageNet has no car. These are its ten kinds of one, and the pickup.
CARS = "ambulance+beach wagon+cab+convertible+jeep+limousine+minivan+model t+racer+sports car+pickup"
GROUPS = {"car": CARS}


@dataclass(frozen=True)
class Whole:
    name: str
    labels: tuple[int, ...]

    def score(self, probabilities: Floats) -> Floats:
        """Their sum, so that a picture that turns from a minivan into a cab has lost nothing as a car."""
        return np.asarray(probabilities[..., self.labels].sum(-1))


def whole_named(spelt: str, labels: Sequence[str]) -> Whole:
    """From a label, its number, a known group, or NAME=LABEL+LABEL."""
    name, _, members = spelt.rpartition("=")
    if not name and spelled(spelt) in GROUPS and spelled(spelt) not in map(short_name, labels):
        name, members = spelled(spelt), GROUPS[spelled(spelt)]
    found = sorted({_number(member, labels) for member in members.split("+")})
    return Whole(name.strip() or " or ".join(short_name(labels[at]) for at in found), tuple(found))


def short_name(label: str) -> str:
    """An ImageNet label lists its synonyms."""
    return spelled(label.partition(",")[0])


def _number(member: str, labels: Sequence[str]) -> int:
    wanted, names = spelled(member), [short_name(label) for label in labels]
    found = [at for at, label in enumerate(labels) if wanted in (names[at], spelled(label))]
    if len(found) > 1:
        raise DriftsightError(f"Several labels are called {wanted!r}. Give one of the numbers {found}.")
    if found:
        return found[0]
    if wanted in map(str, range(len(labels))):
        return int(wanted)
    hint = f" Did you mean {' or '.join(near)}?" if (near := get_close_matches(wanted, names)) else ""
    raise DriftsightError(f"The model has no label {wanted!r}.{hint} Join several as NAME=LABEL+LABEL.")
