"""The scores that need no gradients, by name, and how each is fitted."""

from collections.abc import Callable, Iterable, Sequence
from typing import Annotated

from pydantic import Field

from driftsight.detectors.ood.class_mahalanobis import ClassMahalanobis
from driftsight.detectors.ood.contract import Scorable
from driftsight.detectors.ood.knn import NearestNeighbours
from driftsight.detectors.ood.logits import TEMPERATURES, Energy, MaxLogit, MaxSoftmax, TemperatureScaling
from driftsight.detectors.ood.mahalanobis import Mahalanobis
from driftsight.detectors.ood.oodl import OneClassSvm
from driftsight.detectors.ood.scale import Scale
from driftsight.detectors.ood.separation import mean_auroc
from driftsight.detectors.ood.training import Training

AnyScorer = Annotated[
    Mahalanobis
    | ClassMahalanobis
    | NearestNeighbours
    | OneClassSvm
    | MaxSoftmax
    | TemperatureScaling
    | MaxLogit
    | Energy
    | Scale,
    Field(discriminator="kind"),
]

# The settings that a search chooses from, with the usual ones first.
_CANDIDATES: dict[str, Callable[[Training], Iterable[AnyScorer]]] = {
    "mahalanobis": lambda training: [Mahalanobis()],
    "class-mahalanobis": lambda training: [ClassMahalanobis.fit(training)[0]],
    "knn": lambda training: [NearestNeighbours.fit(training.taps[-1])],
    "oodl": lambda training: OneClassSvm.candidates(training.taps),
    "msp": lambda training: [MaxSoftmax(head=training.head)],
    "temperature": lambda training: [
        TemperatureScaling(head=training.head, temperature=temperature) for temperature in TEMPERATURES
    ],
    "max-logit": lambda training: [MaxLogit(head=training.head)],
    "energy": lambda training: [Energy(head=training.head)],
    "scale": lambda training: [Scale(head=training.head)],
}
ONLINE_SCORES = tuple(_CANDIDATES)


def fit_scorer(name: str, training: Training, search: Sequence[Scorable] = ()) -> AnyScorer:
    """`search` holds other healthy frames and then sets of outliers. Without it, settings are the usual."""
    candidates = iter(_CANDIDATES[name](training))
    if not search:
        return next(candidates)
    return max(candidates, key=lambda scorer: mean_auroc([scorer.scores(frames) for frames in search]))
