"""How the regression does on kinds of drift that it was not fitted on."""

from typing import Self

import numpy as np

from driftsight.detectors.arrays import Fitted, Floats
from driftsight.detectors.quality.regression import CALM, Labelled, Regression

CONFIDENCE = 0.95
FEWEST_KINDS, MOST_FOLDS = 3, 20
# However well a few kinds foretell each other, the next may not follow them.
LEAST_WIDTH = 1.0
UNVALIDATED_WIDTH = 3.0


class Validation(Fitted):
    kinds: list[str]
    # Mean absolute errors on the conditions of each kind, with that kind left out. None with too few kinds.
    error: float | None = None
    constant_error: float | None = None
    # Half the interval, in units of the regression's doubt.
    width: float = UNVALIDATED_WIDTH

    @classmethod
    def run(cls, labelled: Labelled, kind_of_each: list[str], priors: Floats) -> Self:
        from scipy.special import stdtrit  # Slow to import, and only fitting needs it.

        drifted = labelled.samples.size >= CALM
        kinds, number = np.unique(np.array(kind_of_each)[drifted], return_inverse=True)
        if len(kinds) < FEWEST_KINDS:
            return cls(kinds=kinds.tolist())
        fold = np.full(len(drifted), -1)
        fold[drifted] = number % MOST_FOLDS
        errors, constant_errors, doubts = np.zeros((3, len(fold)))
        for each in np.unique(fold[drifted]):
            fitted_on, left_out = labelled.only(fold != each), labelled.only(fold == each)
            forecast = Regression.fit(fitted_on, priors)(left_out.samples)
            errors[fold == each], doubts[fold == each] = forecast.quality - left_out.quality, forecast.doubt
            constant_errors[fold == each] = np.median(fitted_on.quality) - left_out.quality
        # The labels' own noise is no error of the model's.
        ratios = (errors**2 - labelled.noise)[drifted] / (doubts**2 + labelled.noise)[drifted]
        spread = max(0, ratios.mean()) ** 0.5
        return cls(
            kinds=kinds.tolist(),
            error=np.abs(errors[drifted]).mean(),
            constant_error=np.abs(constant_errors[drifted]).mean(),
            width=max(LEAST_WIDTH, spread * stdtrit(len(kinds), (1 + CONFIDENCE) / 2)),
        )
