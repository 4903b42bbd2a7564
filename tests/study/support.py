"""Made-up features in the place of pages: normal, and moved along one direction by drift."""

import numpy as np

from driftsight import Frame, Progress
from driftsight.models.segmentation.study.windows import Pool, draw_windows, mix
from driftsight.monitor.fitting import fit_reference
from driftsight.monitor.healthy import Healthy
from driftsight.monitor.study_results import DETECTORS, Setup
from driftsight.settings import FitOptions

WIDTH = 16


def fitted(rng, window):
    rows = rng.normal(5, 1, (2 * window, WIDTH))
    healthy = Healthy(
        [Frame(index, row) for index, row in enumerate(rows)], rows, np.arange(len(rows)), [WIDTH]
    )
    return {
        Setup(detector, "mean"): fit_reference(
            healthy, FitOptions(window=window, detector=detector), Progress()
        ).contents.baseline
        for detector in DETECTORS
    }


def twins(rng, pages, shift, cost=0.1):
    rows, iou = rng.normal(5, 1, (pages, WIDTH)), rng.uniform(0.8, 1, pages)
    return Pool(iou, {"mean": rows}), Pool(iou - cost, {"mean": rows + shift * (-1) ** np.arange(WIDTH)})


def scenario(rng, baselines, window, pages, shift, draws=100):
    return mix("made up", *twins(rng, pages, shift), baselines, draw_windows(pages, window, draws, rng))
