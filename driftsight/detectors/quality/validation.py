"""How the regression does on kinds of drift that it was not fitted on."""

from typing import Self

import numpy as np

from driftsight.detectors.arrays import Fitted, Floats
from driftsight.detectors.quality.regression import Forecast, Labelled, Regression

CONFIDENCE = 0.95
FEWEST_KINDS, MOST_FOLDS = 3, 20
# However well a few kinds foretell each other, the next may not follow them.
LEAST_WIDTH = 0.8
UNVALIDATED_WIDTH = 1.2
# A gain of nearly the whole stake would be a factor without bound.
LEAST_FACTOR = 0.4


class Validation(Fitted):
    # The lowest quality under each kind of drift.
    worst: dict[str, float]
    # Mean absolute errors on the conditions of each kind, with that kind left out. None with too few kinds.
    error: float | None = None
    constant_error: float | None = None
    # The logarithm of the factor by which the stake may be wrong under a new kind of drift.
    width: float = UNVALIDATED_WIDTH

    @classmethod
    def run(cls, labelled: Labelled, kinds: list[str], trust: Floats) -> Self:
        from scipy.special import stdtrit  # Slow to import, and only fitting needs it.

        drifted = labelled.kinds >= 0
        fold = np.where(drifted, labelled.kinds % MOST_FOLDS, -1)
        worst = {kind: labelled.quality[labelled.kinds == number].min() for number, kind in enumerate(kinds)}
        if len(kinds) < FEWEST_KINDS:
            return cls(worst=worst)
        errors, constant_errors, ratios = np.zeros((3, len(fold)))
        for each in np.unique(fold[drifted]):
            fitted_on, left_out = labelled.only(fold != each), labelled.only(fold == each)
            forecast = Regression.fit(fitted_on, trust)(left_out.samples)
            errors[fold == each] = forecast.quality - left_out.quality
            ratios[fold == each] = _ratios(forecast, left_out)
            constant_errors[fold == each] = np.median(fitted_on.quality) - left_out.quality
        spread = np.square(ratios[drifted]).mean() ** 0.5
        return cls(
            worst=worst,
            error=np.abs(errors[drifted]).mean(),
            constant_error=np.abs(constant_errors[drifted]).mean(),
            width=max(LEAST_WIDTH, spread * stdtrit(len(kinds), (1 + CONFIDENCE) / 2)),
        )


def _ratios(forecast: Forecast, truth: Labelled) -> Floats:
    """The logarithm of the factor by which each stake was wrong, in units of the doubt."""
    errors = forecast.quality - truth.quality
    # The labels' own noise is no error of the model's.
    beyond_noise = np.sign(errors) * np.sqrt((errors**2 - truth.noise).clip(0))
    factors = 1 + beyond_noise / (forecast.stake + np.sqrt(truth.noise))
    return np.asarray(np.log(factors.clip(LEAST_FACTOR)) / forecast.doubt)
