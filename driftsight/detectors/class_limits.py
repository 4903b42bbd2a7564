"""How far the class shares of healthy windows stray. A limit is a squared Hellinger distance."""

from typing import NamedTuple

import numpy as np

from driftsight.detectors.arrays import Floats, Integers
from driftsight.detectors.calibration import joint_limits
from driftsight.detectors.folds import FOLDS, Folds
from driftsight.detectors.hellinger import between_histograms

DRAWS, DRAWS_AT_ONCE = 2000, 250
MOST_WINDOWS = 400
# However long a class may last, a window that is mostly of unseen classes is drift.
LARGEST_UNSEEN_SHARE = 0.5


def mixed_limit(counts: Integers, size: int, rate: float, rng: np.random.Generator) -> float:
    """For independent frames: random windows against the other frames, which may lack their classes."""
    total, squares = int(counts.sum()), []
    for _ in range(DRAWS // DRAWS_AT_ONCE):
        drawn = rng.multivariate_hypergeometric(
            counts, size, DRAWS_AT_ONCE, method="count" if size < 10 * len(counts) else "marginals"
        )
        squares.append(between_histograms(drawn / size, (counts - drawn) / (total - size)) ** 2)
    drawn_squares = np.concatenate(squares)
    centre, root = np.cbrt(drawn_squares).mean(), np.cbrt(joint_limits(drawn_squares[:, None], rate, DRAWS))
    # With many rare classes, the draws' centre is itself as unsure as a mean of total / size windows.
    limit = (centre + (root.item() - centre) * np.sqrt(1 + size / total)) ** 3
    return max(float(limit), _unseen_square(min(1, _unseen_by_chance(size, total, rate) / size)))


def _unseen_by_chance(size: int, total: int, rate: float) -> float:
    """How many occurrences of a class may all fall in the window by chance, and none in the reference."""
    return float(np.log(rate) / np.log(size / (size + total)))


def _unseen_square(share: float) -> float:
    return float(1 - np.sqrt(1 - share))


class _Strays(NamedTuple):
    squares: Floats
    # The variance of the windows' shares, as a part of that of single frames.
    dispersion: float


class Recorded:
    """For classes that come in runs: stretches of the recordings, each against the other folds."""

    def __init__(self, classes: Integers, folds: Folds) -> None:
        assert folds.run is not None
        known = classes[folds.rows] >= 0
        self.classes, self._fold, self._run = classes[folds.rows][known], folds.fold[known], folds.run[known]
        self._coverage, self._reach = known.mean(), max(1, folds.reach)
        _, self._places, counts = np.unique(self.classes, return_inverse=True, return_counts=True)
        self._shares = counts / counts.sum()
        # A fold that holds all outputs has nothing else to be compared with.
        others = (self._places[self._fold != fold] for fold in range(FOLDS))
        self._others = np.array([self._shares_of(rest) if len(rest) else self._shares for rest in others])

    def shows_runs(self, window: int) -> bool:
        """Whether windows stray further than those of independent frames would."""
        total = len(self.classes)
        for size in {window, max(2, window // 4), max(2, window // 16)}:
            length = self._length(size)
            excess = self._strays(size).dispersion / (1 / length + 1 / (total * (1 - 1 / FOLDS)))
            if excess > 1 + 3 * np.sqrt(2 * length / total):
                return True
        return False

    def limit(self, size: int, rate: float) -> float:
        strays, length, total = self._strays(size), self._length(size), len(self.classes)
        windows = max(FOLDS, total / length)
        # A reference of one class cannot tell how long another would last, but its pictures can.
        run = strays.dispersion * length if len(self._shares) > 1 else self._reach
        unseen = min(LARGEST_UNSEEN_SHARE, run * _unseen_by_chance(length, total, rate) / length)
        return max(
            joint_limits(strays.squares[:, None], rate, windows).item(),
            self._one_class_limit(strays.dispersion, run, windows, rate),
            _unseen_square(unseen),
        )

    def _one_class_limit(self, dispersion: float, run: float, windows: float, rate: float) -> float:
        """A rare class with long runs has a tail that a few windows do not show. A beta's stands in."""
        from scipy.special import betaincinv, ndtri, stdtrit  # Slow to import, and only fitting needs it.

        if not dispersion:
            return 0
        usual = self._shares
        # The dispersion is known from few windows or, for a rare class, few runs. So it takes Student's t.
        freedom = np.clip(2 * len(self.classes) * (1 - usual @ usual) / run, 1, windows - 1)
        dispersion *= (stdtrit(freedom, rate / 2) / ndtri(rate / 2)) ** 2
        weight = max(1e-3, 1 / dispersion - 1)
        far = betaincinv(weight * usual, weight * (1 - usual), 1 - rate / max(2, len(usual)))
        return float(between_histograms(np.c_[usual, 1 - usual], np.c_[far, 1 - far]).max() ** 2)

    def _length(self, size: int) -> int:
        """The outputs in `size` frames. Where some are missing, as many outputs would span more time."""
        return max(1, int(size * self._coverage))

    def _strays(self, size: int) -> _Strays:
        places = np.unique(np.linspace(0, len(self._run) - 1, MOST_WINDOWS, dtype=int))
        first, end = (np.searchsorted(self._run, self._run[places], side) for side in ("left", "right"))
        # A run that is shorter than a window stands in for one. It strays further, which is the safe side.
        lengths = np.minimum(self._length(size), end - first)
        starts = np.clip(places - lengths // 2, first, end - lengths)
        stretches = (self._places[start : start + n] for start, n in zip(starts, lengths, strict=True))
        windows, others = np.array(list(map(self._shares_of, stretches))), self._others[self._fold[places]]
        variance, of_frames = np.square(windows - others).sum(axis=1).mean(), 1 - self._shares @ self._shares
        return _Strays(between_histograms(windows, others) ** 2, variance / of_frames if of_frames else 0)

    def _shares_of(self, places: Integers) -> Floats:
        return np.bincount(places, minlength=len(self._shares)) / len(places)
