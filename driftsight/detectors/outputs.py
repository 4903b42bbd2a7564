"""Reads a served classifier's own outputs: the class that it predicts, and how much it doubts it."""

import math
from collections.abc import Callable
from functools import partial
from typing import Literal, Self

import numpy as np

from driftsight.detectors.arrays import Fitted, Floats, Integers
from driftsight.detectors.ood.logits import TEMPERATURES, energy, logit_doubt, softmax_doubt
from driftsight.errors import BadFrameError, DriftsightError

Kind = Literal["logits", "probabilities", "class numbers"]

MOST_CLASSES = 100_000
LARGEST_LOGIT = 1e15
# A probability that was rounded to 0 still needs a logarithm.
LEAST_PROBABILITY = 1e-38
# Half precision and quantised models overshoot by this much.
ROUNDING = 0.01

SCORES: dict[str, Callable[[Floats], Floats]] = {
    "msp": softmax_doubt,
    "temperature": partial(softmax_doubt, temperature=TEMPERATURES[0]),
    "max-logit": logit_doubt,
    "energy": energy,
}


class OutputReader(Fitted):
    kind: Kind
    # Numbers per frame. One logit or probability is that of class 1, against class 0.
    width: int
    # None for class numbers.
    score: str | None

    @classmethod
    def fit(cls, rows: Floats, score: str) -> Self:
        """`rows` are some healthy frames' outputs, and `score` is auto or one of `SCORES`."""
        width = rows.shape[1]
        if width == 1 and not (rows % 1).any():
            if score != "auto":
                raise DriftsightError(
                    f"--output-score {score} needs logits or probabilities, but the outputs are class "
                    "numbers. Leave it out."
                )
            return cls(kind="class numbers", width=width, score=None)
        kind: Kind = "probabilities" if _are_shares(rows) else "logits"
        normalised = kind == "probabilities" or (width > 1 and np.abs(energy(rows)).max() < ROUNDING)
        if normalised and score == "energy":
            raise DriftsightError(
                "--output-score energy needs logits, but the outputs have been through a softmax or "
                "sigmoid. Take msp."
            )
        usual = "msp" if normalised else "max-logit"
        return cls(kind=kind, width=width, score=usual if score == "auto" else score)

    def read(self, outputs: np.ndarray) -> tuple[Integers, Floats | None]:
        """Each frame's class and score. Raises `BadFrameError` unless they are like the healthy outputs."""
        rows = as_rows(outputs)
        if rows.shape[1] == 1 and outputs.dtype.kind != "f" and self.kind != "class numbers":
            raise self._mismatch("class numbers")
        if rows.shape[1] != self.width:
            raise self._mismatch(f"rows of {rows.shape[1]:,}")
        if self.score is None:
            if not _are_class_numbers(rows):
                raise self._mismatch(f"no whole numbers from 0 to {MOST_CLASSES - 1:,}")
            return rows[:, 0].astype(int), None
        logits = self._logits(rows)
        return logits.argmax(axis=1), SCORES[self.score](logits)

    def _logits(self, rows: Floats) -> Floats:
        if self.kind == "probabilities":
            if not _are_shares(rows):
                raise self._mismatch("not between 0 and 1")
            shares: Floats = np.hstack([1 - rows, rows]) if self.width == 1 else rows
            return np.asarray(np.log(shares.clip(LEAST_PROBABILITY)))
        if self.width == 1:
            return np.hstack([-rows, rows]) / 2
        # So strict a sum that a few logits next to never have it by chance.
        if len(rows) and _are_shares(rows) and np.abs(rows.sum(axis=1) - 1).max() < 1e-5 * self.width:
            raise self._mismatch("probabilities")
        return rows

    @property
    def described(self) -> str:
        return self.kind + f" in rows of {self.width:,}" * (self.score is not None)

    def _mismatch(self, given: str) -> BadFrameError:
        return BadFrameError(
            "corrupt", f"the reference was fitted on {self.described}, but these outputs are {given}"
        )


def as_rows(outputs: np.ndarray) -> Floats:
    """From a row, or one number, per frame. Raises `BadFrameError` for what no classifier returns."""
    width = math.prod(shape := outputs.shape[1:])
    # Axes of length 1 may stand on either side of the row, as after a last convolution.
    is_row = outputs.ndim and width == max(shape, default=1) and 0 < width <= MOST_CLASSES
    if not is_row or outputs.dtype.kind not in "fiub":
        raise BadFrameError(
            "corrupt",
            f"an output is one row of up to {MOST_CLASSES:,} numbers, not {outputs.dtype} of shape {shape}",
        )
    with np.errstate(invalid="ignore"):  # A signalling NaN warns as it is cast.
        rows = outputs.reshape(-1, width).astype(np.float64)
    if not (np.abs(rows.max(axis=1)) < LARGEST_LOGIT).all():
        raise BadFrameError("corrupt", "the output holds NaN, or a number that is infinite or nearly so")
    # A class that the model masks has a logit of minus infinity.
    return rows.clip(-LARGEST_LOGIT)


def _are_class_numbers(rows: Floats) -> bool:
    return bool(((rows % 1 == 0) & (rows >= 0) & (rows < MOST_CLASSES)).all())


def _are_shares(rows: Floats) -> bool:
    return bool(((rows >= 0) & (rows <= 1 + ROUNDING)).all())
