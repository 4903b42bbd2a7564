"""How far a frame lies from the healthy ones, in ways that mean the same under any kind of drift."""

from typing import NamedTuple, Self

import numpy as np

from driftsight.detectors.arrays import Fitted, Floats, StoredFloats, split_taps

# So few that the reference's own frames, which are often the labelled ones, lie hardly nearer than others.
MOST_AXES, FRAMES_PER_AXIS = 12, 40
LEAST_SPREAD = 0.02
# Keeps logarithms finite, as a share of a healthy frame's length.
TINY = 1e-4
# How far each measure of a tap is trusted to foretell harm. Healthy frames differ along the axes too.
TRUST = (1, 1, 1, 0.1)
# Each tap is trusted this much more than the one before it.
DEPTH = 4.0
# A mean move that is shorter than this is no drift.
CALM = 0.12


class Signs(NamedTuple):
    """A row per frame."""

    # Each tap's measures, in deviations of healthy frames.
    scores: Floats
    # The distance from the healthy mean in the tap where it is largest, and about 1 for a healthy frame.
    radii: Floats
    # The way from the healthy mean, shortened to less than 1 so that no frame outweighs the others.
    moves: Floats


class TapShape(Fitted):
    mean: StoredFloats
    axes: StoredFloats
    # Along each axis, and then along any other.
    deviations: StoredFloats
    floor: float

    @classmethod
    def fit(cls, tap: Floats) -> Self:
        count, width = tap.shape
        mean = tap.mean(axis=0, dtype=np.float64)
        variances, axes = np.linalg.eigh((tap - mean).T @ (tap - mean) / count)
        rest = width - min(MOST_AXES, width // 2, count // FRAMES_PER_AXIS)
        floor = TINY * (float(np.linalg.norm(mean)) + float(variances.sum()) ** 0.5) or TINY
        kept = np.append(variances[rest:], variances[:rest].mean()).clip(0)
        return cls(
            mean=mean, axes=axes[:, rest:].copy(), deviations=np.sqrt(kept + floor**2 / width), floor=floor
        )

    def measure(self, tap: Floats) -> tuple[Floats, Floats]:
        """The logarithms of its measures, and its whitened offset, whose length is about 1 when healthy."""
        offset = tap - self.mean
        along = offset @ self.axes
        aside = offset - along @ self.axes.T
        length, distance, residual = (
            np.log(np.linalg.norm(rows, axis=1) + self.floor)
            for rows in (tap.astype(np.float64), offset, aside)
        )
        whitened = aside / self.deviations[-1] + (along / self.deviations[:-1]) @ self.axes.T
        measures = [residual, residual - length, residual - distance, distance]
        return np.column_stack(measures), whitened / len(self.mean) ** 0.5


class SignReader(Fitted):
    shapes: list[TapShape]
    centre: StoredFloats
    spread: StoredFloats
    usual_move: StoredFloats

    @classmethod
    def fit(cls, healthy: Floats, widths: list[int]) -> Self:
        shapes = [TapShape.fit(tap) for tap in split_taps(healthy, widths)]
        raw = _read(shapes, healthy)
        return cls(
            shapes=shapes,
            centre=raw.scores.mean(axis=0),
            spread=raw.scores.std(axis=0).clip(LEAST_SPREAD),
            usual_move=raw.moves.mean(axis=0),
        )

    @property
    def trust(self) -> Floats:
        """One number per score."""
        return np.outer(DEPTH ** -np.arange(len(self.shapes))[::-1], TRUST).ravel()

    def __call__(self, features: Floats) -> Signs:
        raw = _read(self.shapes, features)
        return Signs((raw.scores - self.centre) / self.spread, raw.radii, raw.moves - self.usual_move)


def size_of(move: Floats, mean_square: Floats, count: np.ndarray | float) -> Floats:
    """The length of the mean `move` of `count` frames, less what chance adds to it."""
    square = np.square(move).sum(axis=-1)
    return np.asarray(np.sqrt((square - (mean_square - square) / np.maximum(1, count - 1)).clip(0)))


def _read(shapes: list[TapShape], features: Floats) -> Signs:
    taps = split_taps(features, [len(shape.mean) for shape in shapes])
    measures, offsets = zip(*map(TapShape.measure, shapes, taps), strict=True)
    radii = [np.linalg.norm(offset, axis=1, keepdims=True) for offset in offsets]
    moves = [offset / np.hypot(1, radius) for offset, radius in zip(offsets, radii, strict=True)]
    return Signs(np.hstack(measures), np.hstack(radii).max(axis=1), np.hstack(moves) / len(shapes) ** 0.5)
