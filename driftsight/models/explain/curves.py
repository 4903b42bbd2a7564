"""How faithful a map is: the class's probability as pixels go, or come, in the map's order."""

from dataclasses import dataclass

import numpy as np
from scipy.integrate import trapezoid
from scipy.ndimage import gaussian_filter

from driftsight.errors import DriftsightError
from driftsight.features.decoding import Pixels
from driftsight.features.heat import stretched
from driftsight.models.explain.subject import Subject

STEPS = 20


@dataclass(frozen=True)
class Curve:
    # Of the pixels that have been changed, from 0 to 1.
    shares: np.ndarray
    probabilities: np.ndarray

    @property
    def area(self) -> float:
        return float(trapezoid(self.probabilities, self.shares))


def deletion(subject: Subject, pixels: Pixels, heat: np.ndarray, target: int, steps: int = STEPS) -> Curve:
    """The hottest pixels turn blank first. A small area is good."""
    return _curve(subject, pixels, np.full_like(pixels, subject.blank), _ranks(heat, pixels), target, steps)


def insertion(subject: Subject, pixels: Pixels, heat: np.ndarray, target: int, steps: int = STEPS) -> Curve:
    """The hottest pixels come first, into a blurred picture. A large area is good."""
    blurred = gaussian_filter(pixels, max(pixels.shape[:2]) / 20, axes=(0, 1))
    return _curve(subject, blurred, pixels, _ranks(heat, pixels), target, steps)


def preservation(
    subject: Subject, pixels: Pixels, heat: np.ndarray, target: int, steps: int = STEPS
) -> Curve:
    """The coldest pixels turn blank first. A large area is good."""
    ranks = _ranks(heat, pixels)
    return _curve(subject, pixels, np.full_like(pixels, subject.blank), ranks.max() - ranks, target, steps)


CURVES = {"deletion": deletion, "insertion": insertion, "preservation": preservation}


def curve_records(subject: Subject, pixels: Pixels, heat: np.ndarray, target: int) -> dict[str, object]:
    """All three, for JSON."""
    curves = {name: draw(subject, pixels, heat, target) for name, draw in CURVES.items()}
    return {
        name: {"area": one.area, "shares": one.shares.tolist(), "probabilities": one.probabilities.tolist()}
        for name, one in curves.items()
    }


def _ranks(heat: np.ndarray, pixels: Pixels) -> np.ndarray:
    """0 for the hottest pixel. Ties fall in a seeded random order, so that no corner is favoured."""
    if heat.ndim != 2 or not heat.size or heat.dtype.kind not in "biuf" or not np.isfinite(heat).all():
        raise DriftsightError("A map must be height x width, and hold only finite numbers.")
    height, width = pixels.shape[:2]
    fitted = stretched(heat, (width, height))
    order = np.lexsort((np.random.default_rng(0).random(height * width), -np.ravel(fitted)))
    return order.argsort().reshape(height, width, 1)


def _curve(subject: Subject, start: Pixels, end: Pixels, ranks: np.ndarray, target: int, steps: int) -> Curve:
    counts = np.linspace(0, ranks.size, steps + 1).round()
    pictures = np.stack([np.where(ranks < count, end, start) for count in counts])
    return Curve(counts / ranks.size, subject.probabilities(pictures)[:, target])
