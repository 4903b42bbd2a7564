import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import PairwiseKernel

from driftsight.detectors.quality import regression
from driftsight.detectors.quality.regression import Labelled, Regression, Sample
from driftsight.detectors.quality.signs import Rows, SignReader, TapShape
from driftsight.detectors.quality.validation import Validation
from tests.quality.support import WIDTH, draw


def conditions(count=13, seed=0):
    """The first is healthy. The loss is a tenth of the first term."""
    rng = np.random.default_rng(seed)
    terms, moves = rng.uniform(0, 4, (count, 3)), rng.normal(0, 0.3, (count, 4))
    sizes = np.linalg.norm(moves, axis=1).clip(0.2)
    terms[0] = sizes[0] = 0
    return Labelled(
        Sample(terms, moves, sizes),
        0.9 - 0.1 * terms[:, 0],
        np.full(count, 1e-4),
        np.arange(3, count + 3) // 4 - 1,
    )


def test_the_residual_is_what_principal_axes_leave():
    healthy, new = draw(480)[0], draw(20, "fog", 2)[0]
    axes = PCA(12).fit(healthy)
    left = np.linalg.norm(new - axes.inverse_transform(axes.transform(new)), axis=1)
    assert np.exp(TapShape.fit(healthy, 12).measure(new)[0][:, 0]) == pytest.approx(left, rel=1e-3)


def test_chance_is_taken_out_of_a_moves_size():
    def rows(count, *how, **seed):
        return Rows(draw(count, *how, **seed)[0], [""] * count)

    reader, _ = SignReader.fit(rows(4000), [WIDTH])
    moves = reader(rows(4000, "fog", 0.7, seed=1)).moves.reshape(-1, 10, WIDTH)
    sizes = reader.size(moves.mean(axis=1), np.square(moves).sum(axis=2).mean(axis=1), 10)
    assert np.square(sizes).mean() == pytest.approx(np.square(moves.mean(axis=(0, 1))).sum(), rel=0.1)


def test_a_change_that_the_last_tap_damps_has_less_growth():
    def scores(*steps):
        taps = [draw(400, "fog", each, seed)[0] for seed, each in enumerate(steps)]
        return Rows(np.hstack(taps), [""] * 400)

    reader, _ = SignReader.fit(scores(0, 0), [WIDTH] * 2)
    grown, kept, damped = (reader(scores(*steps)).scores[:, -1].mean() for steps in ((0, 2), (2, 2), (5, 2)))
    assert grown > 2 * kept > 4 * damped


def test_the_trend_finds_the_term_that_tells():
    fitted = Regression.fit(conditions(), np.ones(3))
    assert [fitted.healthy, *fitted.slopes] == pytest.approx([0.9, 0.1, 0, 0], abs=1e-4)


def test_the_correction_is_a_gaussian_process():
    known, new = conditions(), conditions(6, seed=1).only(np.arange(1, 6)).samples
    known = known._replace(quality=known.quality + np.random.default_rng(0).normal(0, 0.03, 13))
    fitted = Regression.fit(known, np.ones(3))

    def inputs(samples):
        stakes = samples.terms @ fitted.slopes + regression.STAKE_OF_A_MOVE * samples.size
        return np.c_[
            regression.TREND_ERROR * stakes, samples.move / np.linalg.norm(samples.move, axis=1)[:, None]
        ]

    x, deviations = inputs(known.samples), inputs(new)[:, 0]
    kernel = PairwiseKernel(metric=lambda a, b, gamma: a[0] * b[0] * (a[1:] @ b[1:]) ** 3)
    noise = known.noise + regression.LASTING_DOUBT * x[:, 0] ** 2
    process = GaussianProcessRegressor(kernel, alpha=noise, optimizer=None)
    process.fit(x, known.quality - fitted.healthy + known.samples.terms @ fitted.slopes)
    mean, deviation = process.predict(inputs(new), return_std=True)
    assert fitted(new).quality == pytest.approx(fitted.healthy - new.terms @ fitted.slopes + mean)
    assert fitted(new).novelty == pytest.approx((deviation / deviations) ** 2)


def test_validation_leaves_a_whole_kind_out():
    known, kinds = conditions(), list("abc")
    odd = known._replace(quality=known.quality - 0.2 * (known.kinds == 2))
    errors = [
        Regression.fit(odd.only(~left), np.ones(3))(odd.only(left).samples).quality - odd.quality[left]
        for left in (known.kinds == kind for kind in range(3))
    ]
    assert errors[2] == pytest.approx(0.2, abs=1e-3)
    assert Validation.run(odd, kinds, np.ones(3)).error == pytest.approx(np.abs(errors).mean())
    assert Validation.run(odd, kinds, np.ones(3)).width > Validation.run(known, kinds, np.ones(3)).width
