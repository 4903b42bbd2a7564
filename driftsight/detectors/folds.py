"""How the reference is split, so that thresholds come from frames that the axes were not fitted on."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from driftsight.detectors.arrays import Floats, Integers

FOLDS = 5
WINDOWS_PER_FOLD = 1000
# More frames than this add time and memory, and next to no power.
ENOUGH_FRAMES = 10_000


@dataclass(frozen=True)
class Folds:
    """The reference rows in use and, for each, its fold and its run of consecutive frames."""

    rows: Integers
    fold: Integers
    run: Integers | None

    @classmethod
    def shuffled(cls, rows: Integers, window: int, rng: np.random.Generator) -> Self:
        rows = np.sort(rng.permutation(rows)[: max(ENOUGH_FRAMES, FOLDS * window)])
        return cls(rows, rng.permutation(len(rows)) % FOLDS, None)

    @classmethod
    def consecutive(cls, streams: list[Integers], window: int) -> Self:
        """Fold k holds the k-th stretch of each stream; a stream too short to cut goes whole into one."""
        total = sum(map(len, streams))
        stretches: list[tuple[int, Integers]] = []
        for index, stream in enumerate(streams):
            parts = int(np.clip(len(stream) // window, 1 if len(streams) > 1 else 2, FOLDS))
            stretches += [((index + k) % FOLDS, rows) for k, rows in enumerate(np.array_split(stream, parts))]
        share = ENOUGH_FRAMES / total
        runs = [(fold, run) for fold, rows in stretches for run in _thin(rows, share, window)]
        lengths = [len(run) for _, run in runs]
        return cls(
            rows=np.concatenate([run for _, run in runs]),
            fold=np.repeat([fold for fold, _ in runs], lengths),
            run=np.repeat(np.arange(len(runs)), lengths),
        )

    def held_out(self) -> list[np.ndarray]:
        """One mask over `rows` per fold."""
        return [self.fold == fold for fold in np.unique(self.fold)]

    def window_weights(self, held_out: np.ndarray, size: int, rng: np.random.Generator) -> Floats:
        """Rows of weights that turn a fold's frames into the means of healthy windows of `size`."""
        if self.run is None:
            return _random_windows(int(held_out.sum()), size, len(self.rows), rng)
        return _consecutive_windows(self.run[held_out], size, rng)


def _thin(rows: Integers, share: float, window: int) -> list[Integers]:
    """Keep about `share` of a stretch, as evenly spread runs that each hold a window."""
    if share >= 1 or len(rows) <= window:
        return [rows]
    count = max(1, int(share * len(rows) / window))
    return [rows[start : start + window] for start in np.linspace(0, len(rows) - window, count, dtype=int)]


def _random_windows(available: int, size: int, reference_size: int, rng: np.random.Generator) -> Floats:
    # A subset's mean, less the fold's, is scaled to the variance of a new window's mean less the
    # reference's. So a fold need not be much larger than the window.
    drawn = min(size, available // 2)
    scale = np.sqrt((1 / size + 1 / reference_size) / (1 / drawn - 1 / available))
    weights = ((np.arange(available) < drawn) / drawn - 1 / available) * scale
    return rng.permuted(np.tile(weights.astype(np.float32), (WINDOWS_PER_FOLD, 1)), axis=1)


def _consecutive_windows(run: Integers, size: int, rng: np.random.Generator) -> Floats:
    # Where no run holds a whole window, a shorter one stands in; it strays further, which is safe.
    size = min(size, int(np.bincount(run).max()))
    starts = np.flatnonzero(run[: len(run) - size + 1] == run[size - 1 :])
    offsets = np.arange(len(run)) - rng.permutation(starts)[:WINDOWS_PER_FOLD, None]
    return np.where((offsets >= 0) & (offsets < size), np.float32(1 / size), np.float32(0))
