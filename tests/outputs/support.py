import numpy as np
from scipy.special import softmax

from driftsight import Frame

WINDOW = 50
FORMS = {"logits": lambda row: row, "probabilities": softmax, "class numbers": lambda row: int(row.argmax())}


def frames_of(classes, seed, form="logits", width=4, stream="default"):
    """The model is sure of `classes`, of which the features say nothing. None is a frame with no output."""
    rng, frames = np.random.default_rng(seed), []
    for index, number in enumerate(classes):
        features, logits = rng.normal(size=3), rng.normal(size=width) + 10 * (np.arange(width) == number)
        frames.append(Frame(index, features, stream, output=None if number is None else FORMS[form](logits)))
    return frames


def usual_frames(count, seed, **options):
    """Of the classes 0, 1 and 2, and never 3."""
    return frames_of(np.random.default_rng([seed, 1]).integers(3, size=count), seed, **options)
