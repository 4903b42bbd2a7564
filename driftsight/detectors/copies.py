"""Copies in the reference. A frame whose copy helped to fit the axes is not really held out."""

import numpy as np

from driftsight.detectors.arrays import Floats, Integers

# A frame as common as this, such as a blank page, is a part of the traffic and will come again.
COMMON_SHARE = 0.02
# Of the distance between two unrelated frames.
NEAR = 0.15
SKETCH_WIDTH = 64
CHUNK = 1024


def is_repeat(features: Floats, rows: Integers) -> np.ndarray:
    """For each of `rows`, whether it repeats an earlier one exactly, as a looped clip does."""
    hashes = [hash(features[row].tobytes()) for row in rows]
    _, first, inverse = np.unique(hashes, return_index=True, return_inverse=True)
    repeats: np.ndarray = _rare_only(first[inverse]) != np.arange(len(rows))
    return repeats


def near_copies(features: Floats) -> Integers:
    """For each row, the first row that it is nearly a copy of, or else itself."""
    standard = (features - features.mean(axis=0)) / (features.std(axis=0) + 1e-12)
    sketch = (standard @ np.random.default_rng(0).normal(size=(features.shape[1], SKETCH_WIDTH))).astype("f4")
    squares = np.square(sketch).sum(axis=1)
    limit = NEAR**2 * 2 * np.median(squares)
    first = np.arange(len(sketch))
    for start in range(0, len(sketch), CHUNK):
        part = slice(start, start + CHUNK)
        near = squares[part, None] + squares - 2 * sketch[part] @ sketch.T < limit
        first[part] = np.where(near.any(axis=1), near.argmax(axis=1), first[part])
    return _rare_only(first[first])


def _rare_only(first: Integers) -> Integers:
    rare = np.bincount(first)[first] <= max(3, COMMON_SHARE * len(first))
    return np.where(rare, first, np.arange(len(first)))
