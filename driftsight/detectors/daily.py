"""The daily cycle of a camera, taken out of its frames so that dusk is compared with dusk."""

from typing import Self

import numpy as np

from driftsight.detectors.arrays import Fitted, Floats, Integers, StoredFloats

DAY = 86_400
SLOTS = 48
# Dusk moves with the seasons and the clouds, so a frame takes the best match among nearby slots.
NEARBY_SLOTS = 3
# A cycle that leaves more of the variance than this only adds noise.
LARGEST_REMAINDER = 0.9
PRIOR_FRAMES = 5


class DailyCycle(Fitted):
    slots: tuple[int, ...]
    means: StoredFloats
    overall_mean: StoredFloats
    weights: StoredFloats
    # Dusk differs more from day to day than noon does.
    unrest: StoredFloats

    @classmethod
    def fit(cls, features: Floats, times: Floats, held_out: list[np.ndarray]) -> tuple[Self, Floats] | None:
        """The cycle, and the features less a cycle that was fitted without them. None if there is none."""
        residuals, slots = np.empty(features.shape, np.float32), _slot_of(times)
        explained = unexplained = 0.0
        for mask in held_out:
            cycle, rows = cls._of(features[~mask], slots[~mask]), features[mask]
            residuals[mask] = rows - cycle.means[cycle._match(rows, times[mask], NEARBY_SLOTS)]
            by_clock = cycle.means[cycle._match(rows, times[mask], 0)]
            explained += float(np.square((rows - by_clock) * cycle.weights).sum())
            unexplained += float(np.square((rows - cycle.overall_mean) * cycle.weights).sum())
        if explained >= LARGEST_REMAINDER * unexplained:
            return None

        cycle = cls._of(features, slots)
        places = np.searchsorted(cycle.slots, slots)
        squares = np.square(residuals * cycle.weights).sum(axis=1)
        squares /= squares.mean() or 1
        by_slot = (np.bincount(places, squares) + PRIOR_FRAMES) / (np.bincount(places) + PRIOR_FRAMES)
        unrest = np.sqrt(by_slot / np.median(by_slot)).clip(1)
        steady = cycle.overall_mean + residuals / unrest[places, None]
        return cycle.model_copy(update={"unrest": unrest}), steady

    @classmethod
    def _of(cls, features: Floats, slots: Integers) -> Self:
        seen, spread = np.unique(slots), features.std(axis=0, dtype=np.float64)
        return cls(
            slots=tuple(seen.tolist()),
            means=np.array([features[slots == slot].mean(axis=0, dtype=float) for slot in seen], np.float32),
            overall_mean=features.mean(axis=0, dtype=np.float64),
            weights=1 / np.where(spread > 1e-6 * spread.max(), spread, np.inf),
            unrest=np.ones(len(seen)),
        )

    def remove(self, features: Floats, times: Floats) -> Floats:
        """A frame whose time is NaN is taken for the time of day that it resembles most."""
        places = self._match(features, times, NEARBY_SLOTS)
        steady: Floats = self.overall_mean + (features - self.means[places]) / self.unrest[places, None]
        return steady

    def unrest_of(self, features: Floats, times: Floats) -> Floats:
        """What `remove` divides each frame by."""
        return self.unrest[self._match(features, times, NEARBY_SLOTS)]

    def _match(self, features: Floats, times: Floats, tolerance: int) -> Integers:
        apart = (_slot_of(np.nan_to_num(times))[:, None] - np.array(self.slots)) % SLOTS
        apart = np.minimum(apart, SLOTS - apart) * ~np.isnan(times)[:, None]
        nearby = apart <= np.maximum(apart.min(axis=1, keepdims=True), tolerance)
        points, means = ((rows - self.overall_mean) * self.weights for rows in (features, self.means))
        distances = np.square(means).sum(axis=1) - 2 * points @ means.T
        places: Integers = np.where(nearby, distances, np.inf).argmin(axis=1)
        return places


def _slot_of(times: Floats) -> Integers:
    return (times % DAY * SLOTS // DAY).astype(int)
