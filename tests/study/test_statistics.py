"""The study's windows and figures, on made-up features."""

import numpy as np
import pytest
from scipy.spatial.distance import euclidean
from scipy.stats import pearsonr
from sklearn.metrics import roc_auc_score

from driftsight.models.segmentation.study.plan import POOL_WINDOWS
from driftsight.models.segmentation.study.windows import Pool, draw_windows, judge_windows, mix
from driftsight.monitor.study_results import SHARES, Judged, Scenario, Setup
from tests.study.support import fitted, scenario, twins

WINDOW = 100
PAGES = POOL_WINDOWS * WINDOW
THESIS, DEFAULT = Setup("thesis", "mean"), Setup("shift", "mean")


@pytest.fixture(scope="module")
def baselines():
    return fitted(np.random.default_rng(0), WINDOW)


def test_a_window_has_its_share_and_no_seed_twice():
    masks = draw_windows(PAGES, WINDOW, 20, np.random.default_rng(1))
    clean, drifted = np.split(masks, 2, axis=-1)
    assert (masks.sum(axis=-1) == WINDOW).all()
    assert (drifted.sum(axis=-1).T == SHARES).all()
    assert not (clean & drifted).any()
    assert len(np.unique(masks.reshape(-1, 2 * PAGES), axis=0)) == 20 * len(SHARES)


def test_the_thesis_distance_is_that_of_numpys_histograms(baselines):
    rng, thesis = np.random.default_rng(2), baselines[THESIS].thesis
    features, masks = (
        Pool.joined(twins(rng, PAGES, 1.5)).features["mean"],
        draw_windows(PAGES, WINDOW, 1, rng),
    )
    distances = []
    for values, low, high, expected in zip(
        features[masks[7, 0]].T, thesis.low, thesis.high, thesis.expected, strict=True
    ):
        counts, _ = np.histogram(values, [-np.inf, *np.linspace(low, high, 11), np.inf])
        distances.append(euclidean(np.sqrt(counts / WINDOW), np.sqrt(expected)) / np.sqrt(2))
    assert judge_windows(baselines[THESIS], features, masks).distances[7, 0] == pytest.approx(
        np.mean(distances)
    )


def test_the_figures_agree_with_scipy_and_scikit_learn(baselines):
    found = scenario(np.random.default_rng(3), baselines, WINDOW, PAGES, shift=0.5, draws=40)
    assert found.iou_cost == pytest.approx(0.1)
    assert found.iou.mean(axis=1) == pytest.approx(0.9 - np.array(SHARES) / 1000, abs=0.01)
    for setup, judged in found.judged.items():
        labels, clean = np.repeat([0, 1], 40), judged.distances[0]
        assert judged.aucs == pytest.approx(
            [roc_auc_score(labels, [*clean, *row]) for row in judged.distances]
        )
        assert found.correlation(setup) == pytest.approx(
            pearsonr(found.iou.ravel(), judged.distances.ravel())[0]
        )
        assert found.correlation(setup) < -0.8
    assert found.judged[DEFAULT].flagged[0] < 0.1
    assert found.judged[DEFAULT].flagged[-1] == 1


def test_a_pools_own_quirks_are_not_taken_for_drift(baselines):
    rng = np.random.default_rng(4)
    (pool, _), (unrelated, _) = twins(rng, PAGES, 0), twins(rng, PAGES, 0)
    masks = draw_windows(PAGES, WINDOW, 200, rng)
    paired, unpaired = (mix("", pool, other, baselines, masks) for other in (pool, unrelated))
    for judged in paired.judged.values():
        assert judged.aucs == pytest.approx(0.5, abs=0.1)
        assert judged.least_share is None
    # This is what pairing by seed is for.
    assert np.abs(unpaired.judged[DEFAULT].aucs - 0.5).max() > 0.15


@pytest.mark.parametrize(("apart", "least"), [(range(1, 11), 10), ([2, 3, 8, 9, 10], 80), ([5, 9], None)])
def test_the_least_share_is_where_the_auc_stays_good(apart, least):
    distances = np.tile([0.1, 0.2], (len(SHARES), 1))
    distances[list(apart)] += 0.5
    assert Judged(distances, 0.1).least_share == least


def test_a_model_whose_iou_never_moves_has_no_correlation():
    judged = Judged(np.random.default_rng(5).random((len(SHARES), 3)), 0.1)
    [record] = Scenario("", np.full((len(SHARES), 3), 0.2), 0, {DEFAULT: judged}).records()
    assert record["correlation"] is None
