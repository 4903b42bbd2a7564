import numpy as np
import pytest
from scipy.stats import norm, t
from sklearn.metrics import roc_auc_score

from driftsight.models.road.evaluation.auc import auc, auc_interval
from driftsight.models.road.evaluation.blocks import Blocks
from driftsight.models.road.evaluation.delong import delong
from tests.road_evaluation.support import errors, model, weather

TRUTH = np.array([True, True, True, False, False, False])
FIRST, SECOND = np.array([6.0, 4, 2, 5, 3, 1]), np.array([6.0, 5, 3, 4, 2, 1])


def tied(seed, count=40):
    random = np.random.default_rng(seed)
    truth = random.permutation(count) < random.integers(5, count - 5)
    return truth, *(truth + random.normal(size=(2, count))).round(seed % 2)


def test_auc_agrees_with_scikit_learn():
    for truth, scores, _ in map(tied, range(30)):
        assert auc(truth, scores) == pytest.approx(roc_auc_score(truth, scores))
    assert np.isnan(auc(TRUTH[:3], FIRST[:3]))


def test_delong_by_hand():
    # The AUCs are 6/9 and 8/9. Wet frames gain 0, 1/3, 1/3 and dry ones 1/3, 1/3, 0.
    # Each class's gains have a variance of 1/27, so the difference has one of 2/81.
    assert delong(TRUTH, FIRST, SECOND, np.arange(6)) == pytest.approx(
        (2 / 9, 2**0.5 / 9, 0.157299), rel=1e-5
    )


def test_delong_in_blocks_by_hand():
    # With a wet and a dry frame in each block, their centred gains sum to -1/9, 2/9, -1/9.
    error = np.sqrt(3 / 2 * (6 / 81) / 3**2)
    expected = (2 / 9, error, 2 * t.sf(2, df=2))
    assert delong(TRUTH, FIRST, SECOND, np.array([0, 1, 2, 0, 1, 2])) == pytest.approx(expected)


def test_delong_agrees_with_the_matrices_of_its_paper():
    for truth, *models in map(tied, range(30)):
        wins = np.array([np.heaviside(each[truth, None] - each[~truth], 0.5) for each in models])
        covariance = np.cov(wins.mean(2)) / truth.sum() + np.cov(wins.mean(1)) / (~truth).sum()
        gain, error = wins[1].mean() - wins[0].mean(), np.sqrt([1, -1] @ covariance @ [1, -1])
        expected = (gain, error, 2 * norm.sf(abs(gain) / error))
        assert delong(truth, *models, np.arange(len(truth))) == pytest.approx(expected)


def test_models_that_rank_alike_do_not_differ():
    assert delong(TRUTH, FIRST, np.exp(FIRST), np.arange(6)) == (0, 0, 1)


def test_delong_keeps_its_level_on_independent_frames():
    random, truth = np.random.default_rng(0), np.arange(200) < 60
    pairs = truth + random.normal(size=(1000, 1, 200)) + random.normal(size=(1000, 2, 200))
    assert 0.03 < np.mean([delong(truth, *pair, np.arange(200)).p < 0.05 for pair in pairs]) < 0.07


def test_only_whole_days_keep_the_level_when_neighbours_are_alike():
    random, rejected = np.random.default_rng(0), []
    for _ in range(500):
        truth, rows = weather(random, 30), np.arange(30 * 60)
        pair = [truth + errors(random, 30) for _ in range(2)]
        rejected.append([delong(truth, *pair, blocks).p < 0.05 for blocks in (rows // 60, rows)])
    by_day, by_frame = np.mean(rejected, axis=0)
    assert 0.02 < by_day < 0.08
    assert by_frame > 0.4


@pytest.mark.parametrize(("size", "tail"), [(1, 0.025), (10, 0.016)])
def test_the_interval_agrees_with_drawing_the_rows(size, tail):
    truth, scores, _ = tied(2, count=200)
    random, rows = np.random.default_rng(1), np.arange(200).reshape(-1, size)
    areas = [
        auc(truth[draw], scores[draw]) for draw in random.choice(rows, (2000, len(rows))).reshape(2000, -1)
    ]
    expected = np.quantile(areas, [tail, 1 - tail])
    assert auc_interval(truth, scores, np.arange(200) // size) == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize(
    ("days", "unit", "caution"),
    [
        (40, "days", ""),
        (10, "days", "only 5 camera-days"),
        (6, "hours", "too sure"),
        (1, "frames", "too sure"),
    ],
)
def test_shorter_blocks_stand_in_for_too_few_days(days, unit, caution):
    blocks = Blocks.of(model(0, days=days, frames=40))
    assert blocks.unit == unit
    assert caution in blocks.caution
    assert bool(caution) == bool(blocks.caution)
