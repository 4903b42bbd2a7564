"""Checks that a machine computes the features that the reference was fitted on.

Another CPU, provider or decoder can give other numbers, which would look like drift on every stream.
"""

import base64

import numpy as np

from driftsight.detectors.arrays import Floats
from driftsight.errors import DriftsightError
from driftsight.features.encoder import Encoder
from driftsight.monitor.reference import Probes, Reference
from driftsight.synthetic.patterns import pattern
from driftsight.synthetic.perturbations import to_jpeg

PROBE_SIZES = [(160, 120), (320, 320), (640, 480), (1280, 960)]
# Other rounding moves an int8 ResNet-18 by up to 2%, and saturation by 8 to 30%.
LARGEST_ERROR = 0.05


def make_probes(encoder: Encoder) -> Probes:
    pictures = [to_jpeg(pattern(seed, size), quality=60) for seed, size in enumerate(PROBE_SIZES)]
    encoded = [base64.b64encode(picture).decode() for picture in pictures]
    return Probes(pictures=encoded, features=_features(encoder, encoded))


def check_probes(encoder: Encoder, probes: Probes, reference: Reference) -> None:
    differences = _features(encoder, probes.pictures) - probes.features
    starts = np.cumsum([0, *reference.contents.baseline.widths])
    error, size = (
        np.add.reduceat(np.square(rows).sum(axis=0), starts)[:-1] for rows in (differences, probes.features)
    )
    relative = np.sqrt(error / (size + 1e-12))
    if relative.max() > LARGEST_ERROR:
        tap = reference.tap_names[relative.argmax()]
        raise DriftsightError(
            f"This machine does not reproduce the reference's features: {tap} is off by "
            f"{relative.max():.0%}, which would look like drift. "
            "Fit on this kind of machine, or with --precision float32."
        )


def _features(encoder: Encoder, pictures: list[str]) -> Floats:
    rows = []
    for result in encoder.encode([base64.b64decode(picture) for picture in pictures]):
        if not isinstance(result, np.ndarray):
            raise DriftsightError(f"The encoder fails on a test picture: {result}.")
        rows.append(result)
    return np.array(rows)
