"""Draws windows with a known share of drifted pages, and has the product's detectors judge them."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from driftsight.detectors.arrays import Floats
from driftsight.detectors.baseline import Baseline
from driftsight.monitor.study_results import SHARES, Judged, Scenario, Setup


class Pool(NamedTuple):
    """Pages, one per seed. A clean pool and a drifted one have the same seeds in the same order."""

    iou: Floats
    # By pooling.
    features: Mapping[str, Floats]

    @classmethod
    def joined(cls, pools: Sequence["Pool"]) -> "Pool":
        features = {name: np.vstack([pool.features[name] for pool in pools]) for name in pools[0].features}
        return cls(np.concatenate([pool.iou for pool in pools]), features)


def draw_windows(pages: int, window: int, draws: int, rng: np.random.Generator) -> np.ndarray:
    """Masks, by share and draw, over the clean pages followed by their drifted twins.

    A window never holds a seed twice. Its seeds are drawn alike at every share, so nothing but the drift
    sets the shares apart, however the pool happens to differ from the reference.
    """
    masks = np.zeros((len(SHARES), draws, 2 * pages), bool)
    for share, of_share in zip(SHARES, masks, strict=True):
        for mask in of_share:
            places = rng.choice(pages, window, replace=False)
            places[: round(window * share / 100)] += pages
            mask[places] = True
    return masks


def judge_windows(baseline: Baseline, features: Floats, masks: np.ndarray) -> Judged:
    """As `scan` does, but each page is assessed once for all the windows that hold it."""
    _, tallies = baseline.assess(features)
    count = int(masks[0, 0].sum())
    distances = [
        [baseline.judge(baseline.means(tally_sum, count), count).distance for tally_sum in of_share @ tallies]
        for of_share in masks
    ]
    return Judged(np.array(distances), baseline.threshold_at(count))


def mix(
    name: str, clean: Pool, drifted: Pool, baselines: Mapping[Setup, Baseline], masks: np.ndarray
) -> Scenario:
    both = Pool.joined([clean, drifted])
    judged = {
        setup: judge_windows(baseline, both.features[setup.pooling], masks)
        for setup, baseline in baselines.items()
    }
    return Scenario(
        name=name,
        iou=np.array([of_share @ both.iou for of_share in masks]) / masks.sum(axis=-1),
        iou_cost=float(clean.iou.mean() - drifted.iou.mean()),
        judged=judged,
    )
