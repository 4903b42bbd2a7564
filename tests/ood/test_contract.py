"""What every scorer in the catalogue must do. A new one inherits these tests."""

import numpy as np
import pytest
from scipy.signal import lfilter

from driftsight.detectors.ood.catalogue import ONLINE_SCORES, fit_scorer
from driftsight.detectors.ood.flag import OodFlag
from driftsight.detectors.ood.head import LinearHead
from driftsight.detectors.ood.separation import Roc
from tests.ood.support import CENTRES, WIDTHS, clusters, fit_flag, sample_of, training_of

pytestmark = pytest.mark.parametrize("name", ONLINE_SCORES)

TRAFFIC = sample_of(clusters(100, seed=2)[0])


@pytest.fixture
def scorer(name):
    return fit_scorer(name, training_of(*clusters(300)))


def flagged_share(flag, baseline, features):
    return np.mean(flag.scores(baseline.batch(features)).round(6) > flag.threshold_with(baseline))


def test_it_scores_the_same_after_saving(name, scorer):
    loaded = OodFlag.model_validate_json(OodFlag(scorer=scorer).model_dump_json())
    assert loaded.scorer.kind == name
    np.testing.assert_array_equal(loaded.scores(TRAFFIC), scorer.scores(TRAFFIC))


def test_fitting_repeats(name, scorer):
    assert fit_scorer(name, training_of(*clusters(300))).model_dump_json() == scorer.model_dump_json()


def test_the_batch_size_does_not_matter(scorer):
    one_by_one = np.concatenate([scorer.scores(TRAFFIC[row : row + 1]) for row in range(len(TRAFFIC))])
    np.testing.assert_allclose(one_by_one, scorer.scores(TRAFFIC), rtol=1e-9, atol=1e-9)


def test_larger_is_more_unusual(name, scorer):
    # Where no class is, and off the classes' span in a way that no head sees.
    span = np.linalg.qr(np.vstack([CENTRES, np.ones(sum(WIDTHS))])[:, WIDTHS[0] :].T)[0]
    features = CENTRES.mean(axis=0) + np.random.default_rng(3).normal(size=(100, sum(WIDTHS))) * 3
    features[:, WIDTHS[0] :] -= (features - CENTRES.mean(axis=0))[:, WIDTHS[0] :] @ span @ span.T
    if name == "scale":  # It takes features that fire evenly for familiar, so it gets those that do not.
        features[:, WIDTHS[0] :] = np.eye(WIDTHS[1])[np.arange(100) % WIDTHS[1]]
    assert Roc.of(scorer.scores(TRAFFIC), scorer.scores(sample_of(features))).auroc > 0.9


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_degenerate_frames_get_finite_scores(scorer):
    rows = np.float32([0, 1e-30, 1, -1, 9e14, -9e14])[:, None] * np.ones(sum(WIDTHS), np.float32)
    assert np.isfinite(scorer.scores(sample_of(rows))).all()


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("value", [0, 7])
def test_a_constant_reference_does_not_flag_itself(name, value):
    features = np.full((60, 12), value, np.float32)
    flag, baseline = fit_flag(features, np.arange(60) % 3, name, order="independent")
    assert flagged_share(flag, baseline, features) == 0
    assert np.isfinite(flag.scores(baseline.batch(features + 1))).all()


def test_a_model_that_predicts_one_class_only(name):
    weights = np.random.default_rng(0).normal(size=(WIDTHS[1], 3))
    head = LinearHead(weights=weights, bias=np.array([1e4, 0, 0]))
    scores = fit_scorer(name, training_of(*clusters(300), head)).scores(TRAFFIC)
    assert np.isfinite(scores).all()
    assert len(np.unique(scores)) == len(scores)  # A softmax would have rounded them all to 1.


def test_the_flag_keeps_its_rate(name):
    flag, baseline = fit_flag(*clusters(1500), name, rate=0.05)
    assert 0.03 < flagged_share(flag, baseline, clusters(6000, seed=2)[0]) < 0.07


def test_the_flag_keeps_its_rate_on_a_recording(name):
    noise = lfilter([0.436], [1, -0.9], np.random.default_rng(0).normal(size=(12_000, sum(WIDTHS))), axis=0)
    classes = np.arange(len(noise)) // 50 % 3
    features = CENTRES[classes] + noise
    flag, baseline = fit_flag(features[:1500], classes[:1500], name, rate=0.05, order="consecutive")
    assert 0.01 < flagged_share(flag, baseline, features[1500:]) < 0.09
