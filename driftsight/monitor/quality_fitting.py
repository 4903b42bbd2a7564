"""Fits the estimate of a window's quality, on frames for which the served model's quality is known."""

from functools import partial

import numpy as np

from driftsight.detectors.baseline import Baseline
from driftsight.detectors.quality.estimator import QualityEstimator
from driftsight.features.embeddings import read_embeddings
from driftsight.features.encoder import Encoder
from driftsight.features.frames import Frame
from driftsight.monitor.extraction import Extractor, usable_batches
from driftsight.monitor.healthy import Healthy
from driftsight.monitor.results import Progress
from driftsight.settings import FitOptions


def fit_quality(
    healthy: Healthy, labelled: list[Frame], baseline: Baseline, settings: FitOptions, progress: Progress
) -> QualityEstimator | None:
    if not labelled:
        return None
    extractor: Extractor = partial(read_embeddings, width=baseline.width)
    if healthy.encoder:
        extractor = Encoder(healthy.graph, settings.full_decoding, settings).encode
    batches = list(usable_batches(extractor, labelled, progress))
    scores = baseline.batch(np.array([row for _, rows in batches for row in rows])).tap_scores
    qualities = np.array([frame.quality for frames, _ in batches for frame in frames])
    return QualityEstimator.fit(scores, qualities, settings.tolerated_loss)
