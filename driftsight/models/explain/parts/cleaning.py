"""Takes copies and strays out of the pictures of one part (Garcea 2023, section 3.3.2)."""

from collections.abc import Iterable

import imagehash
import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

from driftsight.errors import DriftsightError
from driftsight.features.decoding import Pixels

# Of pHash's 64 bits.
COPY_DISTANCE = 6
CONTAMINATION = 0.15


class Originals:
    """Admits a picture unless its perceptual hash is within `distance` bits of an earlier one's."""

    def __init__(self, distance: int = COPY_DISTANCE) -> None:
        self._distance = distance
        self._hashes: list[int] = []

    def admit(self, pixels: Pixels) -> bool:
        bits = int(str(imagehash.phash(Image.fromarray(pixels))), 16)
        if is_new := all((bits ^ earlier).bit_count() > self._distance for earlier in self._hashes):
            self._hashes.append(bits)
        return is_new


def without_duplicates(pictures: Iterable[Pixels], distance: int = COPY_DISTANCE) -> list[int]:
    """The indices to keep: the first of each set of copies."""
    originals = Originals(distance)
    return [index for index, pixels in enumerate(pictures) if originals.admit(pixels)]


def without_outliers(features: ArrayLike, contamination: float = CONTAMINATION) -> list[int]:
    """The indices to keep: all but the share `contamination` with the highest `outlier_scores`."""
    if not 0 <= contamination < 0.5:
        raise DriftsightError("The share of outliers must be at least 0, and below 0.5.")
    rows = np.asarray(features, float)
    if not (dropped := int(contamination * len(rows))):
        return list(range(len(rows)))
    return sorted(np.argsort(outlier_scores(rows), kind="stable")[:-dropped].tolist())


def outlier_scores(rows: np.ndarray) -> np.ndarray:
    """Squared principal components, each over its variance (Shyu et al. 2003).

    No variance counts as less than the mean one. With fewer pictures than features, as is usual,
    every picture would otherwise get the same score.
    """
    centred = rows.reshape(len(rows), -1) - rows.mean(axis=0).ravel()
    if not np.isfinite(centred).all():
        raise DriftsightError("The features of the part images are not all finite.")
    if not centred.any():
        return np.zeros(len(rows))
    directions, lengths, _ = np.linalg.svd(centred, full_matrices=False)
    variances = lengths**2 / len(rows)
    return np.asarray(((directions * lengths) ** 2 / np.maximum(variances, variances.mean())).sum(axis=1))
