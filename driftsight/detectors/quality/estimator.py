"""From a window's frames to the quality that the served model probably had on them."""

import math
from collections.abc import Sequence
from statistics import NormalDist
from typing import Literal, NamedTuple, Self

import numpy as np

from driftsight.detectors.arrays import Fitted, Floats, StoredFloats
from driftsight.detectors.quality.conditions import find_conditions
from driftsight.detectors.quality.regression import Labelled, Regression, Sample
from driftsight.detectors.quality.signs import CALM, Rows, SignReader, Signs
from driftsight.detectors.quality.validation import CONFIDENCE, Validation
from driftsight.errors import DriftsightError

# A frame this many times as far out as any labelled one may have any quality.
REACH = 1.5
# A window with a larger share of such frames is not judged.
MOST_BEYOND = 0.1
# Without validation, only moves that are at most this novel are judged.
MOST_NOVELTY = 0.4
LEAST_VARIANCE = 1e-6
DEVIATIONS = NormalDist().inv_cdf((1 + CONFIDENCE) / 2)


class Estimate(NamedTuple):
    value: float
    low: float
    high: float
    # Whether the labelled frames can speak for the window.
    judged: bool


class QualityEstimator(Fitted):
    """A frame's tally holds whether it is out of reach, its move's square, the trend's terms and the move."""

    tolerated_loss: float
    frames: int
    signs: SignReader
    usual_terms: StoredFloats
    reach: float
    regression: Regression
    validation: Validation
    # Of the error on one frame, when healthy and as more is lost.
    variance: float
    variance_per_loss: float

    @classmethod
    def fit(
        cls,
        healthy: Rows,
        widths: list[int],
        rows: Rows,
        qualities: Floats,
        names: Sequence[str],
        tolerated_loss: float,
    ) -> Self:
        """`rows`, `qualities` and the `names` of their conditions are those of the labelled frames."""
        reader, usual = SignReader.fit(healthy, widths)
        signs = _as_if_new(reader(rows), rows, usual, healthy)
        usual_terms, reach = usual.scores.mean(axis=0), REACH * max(usual.radii.max(), signs.radii.max())
        kinds, groups = zip(*find_conditions(names, signs, usual.radii, reader), strict=True)
        counts, tallies = np.array([len(group) for group in groups]), _tallies(signs, usual_terms, reach)
        samples = _sample(np.array([tallies[group].mean(axis=0) for group in groups]), counts, reader)
        if not (calm := samples.size < CALM).any():
            raise DriftsightError(
                "None of the labelled frames look like the healthy ones, so a loss cannot be told. "
                "Add healthy frames with their quality, under a condition of their own."
            )
        # What the trend sees in healthy frames is chance, and must not move the healthy quality.
        samples.terms[calm] *= samples.size[calm, None] / CALM
        means = np.array([qualities[group].mean() for group in groups])
        variances = np.array([_variance(qualities[group]) for group in groups])
        drifts, numbers = np.unique(np.array(kinds)[~calm], return_inverse=True)
        labelled = Labelled(samples, means, variances / counts, np.full(len(groups), -1))
        labelled.kinds[~calm] = numbers
        # The trend has noise of its own, and may also follow the noise of the quality.
        errors = qualities + signs.scores @ Regression.fit(labelled, reader.trust).slopes
        variances += [errors[group].var() - qualities[group].var() for group in groups]
        labelled = labelled._replace(noise=(variances := variances.clip(LEAST_VARIANCE)) / counts)
        regression = Regression.fit(labelled, reader.trust)
        variance = np.average(variances[calm], weights=counts[calm])
        losses = (regression.healthy - means).clip(0)
        return cls(
            tolerated_loss=tolerated_loss,
            frames=len(qualities),
            signs=reader,
            usual_terms=usual_terms,
            reach=reach,
            regression=regression,
            validation=Validation.run(labelled, drifts.tolist(), reader.trust),
            variance=variance,
            variance_per_loss=max(0, counts @ (variances - variance)) / (counts @ losses + tolerated_loss),
        )

    @property
    def healthy(self) -> float:
        return min(1.0, self.regression.healthy)

    @property
    def least(self) -> float:
        """The lowest quality that is harmless."""
        return self.healthy - self.tolerated_loss

    @property
    def has_seen_harm(self) -> bool:
        return min(self.validation.worst.values(), default=1) < self.least

    def tallies(self, rows: Rows) -> Floats:
        return _tallies(self.signs(rows), self.usual_terms, self.reach)

    def estimate(self, means: Floats, worth: float, drift: bool) -> Estimate:
        """From the mean tally of a window that is `worth` so many independent frames."""
        sample, beyond = _sample(means, worth, self.signs), float(means[0])
        forecast = self.regression(sample)
        value, stake, novelty = map(float, forecast)
        factor = math.exp(self.validation.width * forecast.doubt)
        chance = self.chance(worth, self.healthy - value)
        low = value - math.hypot(stake * (factor - 1), chance) - beyond * value
        high = value + math.hypot(stake * (1 - 1 / factor), chance)
        # Kinds that all do no harm foretell each other well, and say nothing of the next.
        validated = self.validation.error is not None and self.has_seen_harm
        unproven = not validated and novelty > MOST_NOVELTY and (drift or sample.size >= CALM)
        return Estimate(value, max(0.0, low), min(1.0, high), not unproven and beyond <= MOST_BEYOND)

    def chance(self, worth: float, loss: float = 0) -> float:
        """Half the interval that is owed to having few frames, in the window and among the labelled ones."""
        variance = self.variance + self.variance_per_loss * max(0, loss)
        return float(DEVIATIONS * np.sqrt(variance / worth + self.regression.healthy_variance))

    def verdict(self, estimate: Estimate) -> Literal["harmful", "harmless", "unknown"]:
        if not estimate.judged or estimate.low < self.least <= estimate.high:
            return "unknown"
        return "harmful" if estimate.high < self.least else "harmless"


def _as_if_new(signs: Signs, rows: Rows, usual: Signs, healthy: Rows) -> Signs:
    """Labelled frames that are also among the healthy ones take the scores that they have there."""
    known = {row.tobytes(): scores for row, scores in zip(healthy.features, usual.scores, strict=True)}
    scores = [known.get(row.tobytes(), own) for row, own in zip(rows.features, signs.scores, strict=True)]
    return signs._replace(scores=np.array(scores))


def _tallies(signs: Signs, usual_terms: Floats, reach: float) -> Floats:
    squares = np.square(signs.moves).sum(axis=1)
    return np.column_stack([signs.radii > reach, squares, signs.scores - usual_terms, signs.moves])


def _sample(means: Floats, count: np.ndarray | float, reader: SignReader) -> Sample:
    terms = len(reader.trust)
    move = means[..., 2 + terms :]
    return Sample(means[..., 2 : 2 + terms], move, reader.size(move, means[..., 1], count))


def _variance(qualities: Floats) -> float:
    """A model that was right each time may still be wrong, so truth values get one more of each."""
    padded = np.append(qualities, [0, 1]) if np.isin(qualities, (0, 1)).all() else qualities
    return max(LEAST_VARIANCE, float(padded.var(ddof=1)))
