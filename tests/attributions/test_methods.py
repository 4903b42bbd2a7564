"""Each method against maths written out here, or a property that it must have."""

import numpy as np
import pytest
import torch
from PIL import Image
from torch import nn

from driftsight.errors import DriftsightError
from driftsight.models.explain import curves
from driftsight.models.explain.attribution import attribute, fitting_methods
from driftsight.models.explain.gradcam import grad_cam
from driftsight.models.explain.methods import METHODS
from driftsight.models.explain.perturbations import regions
from tests.attributions.networks import (
    BASELINE,
    INPUTS,
    PIXELS,
    SIZE,
    Residual,
    dense,
    per_pixel,
    residual,
    subject_of,
    weights_of,
)

X, CHANGE = INPUTS.double().numpy().ravel(), (INPUTS - BASELINE).double().numpy().ravel()


def assert_close(found, expected, share=1e-3):
    assert np.abs(expected).max() > 0
    np.testing.assert_allclose(found, expected, atol=share * np.abs(expected).max())


@pytest.mark.parametrize(
    ("method", "expected"),
    [
        ("saliency", np.abs),
        ("smoothgrad", np.abs),
        ("input-x-gradient", lambda weights: weights * X),
        ("integrated-gradients", lambda weights: weights * CHANGE),
        ("deeplift", lambda weights: weights * CHANGE),
    ],
)
def test_a_linear_model_is_explained_by_its_weights(method, expected):
    [(weights, _)] = weights_of(subject := dense(3))
    assert_close(attribute(subject, PIXELS, method, 2), per_pixel(expected(weights[2])))


def test_smoothgrad_is_the_expected_gradient_under_noise():
    (first, bias), (second, _) = weights_of(subject := dense(1, 2))
    subject.network[1].bias -= float((first @ X + bias)[0])  # At the ReLU's kink, it is open half the time.
    expected = per_pixel(np.abs(second[0] @ first)) / 2
    assert_close(attribute(subject, PIXELS, "smoothgrad", 0, samples=400), expected, share=0.15)


@pytest.mark.parametrize("method", ["lime", "shapley"])
def test_a_region_of_a_linear_model_is_worth_its_own_terms(method):
    [(weights, _)] = weights_of(subject := dense(2))
    terms, numbers = per_pixel((weights[1] - weights[0]) * CHANGE), regions(INPUTS)[0, 0].numpy()
    assert numbers.max() > 10
    expected = np.bincount(numbers.ravel(), terms.ravel())[numbers]
    assert_close(attribute(subject, PIXELS, method, 1), expected, share=0.01)


def test_occlusion_is_the_mean_fall_of_the_log_odds():
    subject, (falls, counts) = residual(), np.zeros((2, *SIZE[::-1]))
    for top, left in np.ndindex(7, 9):
        patch, covered = np.s_[2 * top : 2 * top + 4, 2 * left : 2 * left + 4], PIXELS.copy()
        covered[patch] = 128
        before, after = subject.probabilities(np.stack([PIXELS, covered]))[:, 1]
        falls[patch] += np.log(before / (1 - before) * (1 - after) / after)
        counts[patch] += 1
    assert_close(attribute(subject, PIXELS, "occlusion", 1), falls / counts)


@pytest.mark.parametrize(("method", "gated"), [("deconvnet", False), ("guided-backprop", True)])
def test_only_positive_gradients_pass_a_relu(method, gated):
    (first, one), (second, two), (third, _) = weights_of(subject := dense(12, 9, 2))
    hidden = first @ X + one
    deeper = second @ hidden.clip(0) + two
    back = third[1].clip(0) * (deeper > 0 if gated else 1)
    back = (back @ second).clip(0) * (hidden > 0 if gated else 1)
    assert_close(attribute(subject, PIXELS, method, 1), per_pixel(np.abs(back @ first)))


def by_boxes(weights, relevance):
    """The zB rule."""
    shares = weights * X - weights.clip(0) * X.min() - weights.clip(max=0) * X.max()
    return per_pixel(relevance / shares.sum(axis=1) @ shares)


def test_lrp_and_deep_taylor_of_two_layers():
    (first, one), (second, two) = weights_of(subject := dense(12, 6))
    hidden = (first @ X + one).clip(0)
    target = int((logits := second @ hidden + two).argmax())
    assert_close(attribute(subject, PIXELS, "lrp", target), by_boxes(first, hidden * second[target]))
    shares = hidden * second[target].clip(0)
    expected = by_boxes(first, shares / shares.sum() * logits[target])
    assert_close(attribute(subject, PIXELS, "deep-taylor", target), expected)
    with pytest.raises(DriftsightError, match="positive score"):
        attribute(subject, PIXELS, "deep-taylor", int(logits.argmin()))


def test_the_gamma_rule_of_lrp():
    def build():
        return nn.Sequential(nn.Conv2d(3, 5, 1), nn.ReLU(), nn.Conv2d(5, 2, SIZE[::-1]), nn.Flatten())

    network = (subject := subject_of(build)).network
    terms, bias = network[:2](INPUTS)[0] * network[2].weight[1], network[2].bias[1]
    logit = terms.sum() + bias
    shares, own = (part * (1 + 0.25 * (part * logit > 0)) for part in (terms, bias))
    expected = (shares / (shares.sum() + own) * logit).sum(0).numpy()
    assert_close(attribute(subject, PIXELS, "lrp", 1, layer="1"), expected)


@pytest.mark.parametrize("seed", range(3))
def test_completeness_and_conservation_in_a_residual_network(seed):
    subject = residual(seed)
    logits, grey = subject.network(torch.cat([INPUTS, BASELINE])).numpy()
    target = int(logits.argmax())
    gain = (logits - grey)[target]
    for layer in (None, "stem", "last"):
        assert attribute(subject, PIXELS, "deeplift", target, layer).sum() == pytest.approx(gain, rel=1e-3)
    assert attribute(subject, PIXELS, "integrated-gradients", target).sum() == pytest.approx(gain, rel=0.05)
    relevance = attribute(subject, PIXELS, "deep-taylor", target)
    assert relevance.min() >= 0
    assert relevance.sum() == pytest.approx(logits[target], rel=1e-3)


def test_deeplift_is_complete_through_smooth_activations_and_gates():
    class Gated(Residual):
        def forward(self, pictures):
            features = nn.functional.silu(self.stem(pictures))
            return self.head(self.last(features * self.branch(features).sigmoid()).mean((2, 3)))

    subject = subject_of(Gated)
    gain = float((subject.network(INPUTS) - subject.network(BASELINE))[0, 0])
    assert attribute(subject, PIXELS, "deeplift", 0).sum() == pytest.approx(gain, rel=1e-3)


@pytest.mark.parametrize("method", ["deconvnet", "guided-backprop", "lrp", "deep-taylor", "deeplift"])
def test_rules_do_not_depend_on_how_the_network_is_written(method):
    class Plain(nn.Module):
        """Nothing in place, and the batch norm folded into its convolution."""

        def __init__(self):
            super().__init__()
            self.old = Residual().eval()
            self.folded = nn.utils.fuse_conv_bn_eval(self.old.branch, self.old.norm)

        def forward(self, pictures):
            trunk = nn.MaxPool2d(3, 2, 1)(nn.ReLU()(self.old.stem(pictures)))
            joined = nn.ReLU()(self.folded(trunk) + trunk)
            return self.old.head(nn.ReLU()(self.old.last(joined)).mean((2, 3)))

    assert (residual().network.norm.weight < 0).any()
    assert_close(attribute(residual(), PIXELS, method), attribute(subject_of(Plain), PIXELS, method))


def test_grad_cam_before_a_pooled_classifier_is_the_class_activation_map():
    def build():
        pooled = nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(7, 3)
        return nn.Sequential(nn.Conv2d(3, 7, 4, stride=4), nn.ReLU(inplace=True), *pooled)

    def enlarged(values):
        return np.asarray(Image.fromarray(values / values.size).resize(SIZE, Image.Resampling.BILINEAR))

    subject = subject_of(build)
    maps = subject.network[:2](INPUTS)[0].numpy()
    for target, weights in enumerate(subject.network[-1].weight.numpy()):
        expected = enlarged(np.tensordot(weights, maps, 1).clip(0))
        np.testing.assert_allclose(attribute(subject, PIXELS, "gradcam", target), expected, atol=1e-7)
    cam, guided = (attribute(subject, PIXELS, method) for method in ("gradcam", "guided-backprop"))
    assert_close(attribute(subject, PIXELS, "guided-gradcam"), cam * guided)
    liveliest = int(maps.sum((1, 2)).argmax())
    assert_close(attribute(subject, PIXELS, "gradcam", neuron=liveliest), enlarged(maps[liveliest]))


def test_a_neuron_is_explained_in_place_of_a_class():
    (first, _), _ = weights_of(subject := dense(4, 2))
    assert_close(attribute(subject, PIXELS, "saliency", layer="1", neuron=3), per_pixel(np.abs(first[3])))
    with pytest.raises(DriftsightError, match="neurons 0 to 3"):
        attribute(subject, PIXELS, "saliency", layer="1", neuron=4)


@pytest.mark.parametrize("method", METHODS)
def test_a_map_repeats_and_changes_with_the_weights(method):
    subjects = residual(), residual(), residual(seed=1)
    state = torch.get_rng_state()
    first, again, other = (attribute(subject, PIXELS, method, samples=4) for subject in subjects)
    assert first.shape == SIZE[::-1]
    np.testing.assert_array_equal(first, again)
    assert np.abs(first - other).max() > 0.1 * np.abs(first).max() > 0
    assert torch.equal(state, torch.get_rng_state())


def test_a_method_that_cannot_be_right_names_those_that_can():
    subject = dense(4, 2, activation=nn.GELU)
    unfit = {"deconvnet", "guided-backprop", "gradcam", "guided-gradcam", "lrp", "deep-taylor"}
    assert set(METHODS) - set(fitting_methods(subject)) == unfit
    for method in unfit:
        with pytest.raises(DriftsightError, match=f"{method} cannot be right.*These can: saliency.*deeplift"):
            attribute(subject, PIXELS, method)


def test_the_curves_of_a_linear_model():
    [(weights, bias)] = weights_of(subject := dense(2))
    terms = per_pixel((weights[1] - weights[0]) * CHANGE)
    whole, falling = np.diff(weights @ X + bias)[0], np.sort(terms.ravel())[::-1]
    for draw, order in ((curves.deletion, falling), (curves.preservation, falling[::-1])):
        expected = 1 / (1 + np.exp(np.cumsum([0, *order])[::16] - whole))
        assert_close((curve := draw(subject, PIXELS, terms, 1)).probabilities, expected)
        assert curve.area == pytest.approx((expected[1:] + expected[:-1]).mean() / 2)
    best, flat, worst = (curves.insertion(subject, PIXELS, sign * terms, 1) for sign in (1, 0, -1))
    assert best.area > flat.area > worst.area
    assert best.probabilities[-1] == pytest.approx(1 / (1 + np.exp(-whole)))


def test_grad_cam_finds_the_token_that_is_read_though_a_layer_norm_follows():
    class Attending(nn.Module):
        """It reads one of the 4 x 5 patches, so that patch is all of the answer."""

        def __init__(self):
            super().__init__()
            self.patches, self.tokens = nn.Conv2d(3, 6, 4, stride=4), nn.Identity()
            self.norm, self.head = nn.LayerNorm(6), nn.Linear(6, 4, bias=False)
            nn.init.normal_(self.norm.weight)

        def forward(self, pictures):
            return self.head(self.norm(self.tokens(self.patches(pictures).flatten(2).mT)[:, 8]))

    subject, expected = subject_of(Attending), np.zeros((4, 5))
    logit, target = subject.network(INPUTS)[0].max(0)
    expected[1, 3] = logit
    assert_close(grad_cam(subject.network, subject.layer("tokens"), INPUTS, int(target))[0], expected)


@pytest.mark.parametrize(
    ("prepare", "seen"),
    [
        (lambda pictures: 3 * pictures[..., :8, 10:], np.s_[:8, 10:]),
        (lambda pictures: pictures[..., 4:8].mT, np.s_[:, 4:8]),
        (lambda pictures: nn.functional.interpolate(pictures, (40, 50), mode="bilinear"), np.s_[:]),
    ],
    ids=["crop", "turn", "resize"],
)
def test_relevance_goes_to_the_pixels_that_a_model_takes(prepare, seen):
    class Preparing(Residual):
        def forward(self, pictures):
            return super().forward(prepare(pictures))

    relevance = attribute(subject := subject_of(Preparing), PIXELS, "deep-taylor")
    assert relevance[seen].sum() == pytest.approx(float(subject.network(INPUTS).max()), rel=1e-3)
    relevance[seen] = 0
    assert not relevance.any()


@pytest.mark.parametrize("method", ["deconvnet", "guided-backprop"])
def test_an_activation_written_by_hand_is_not_taken_for_relu(method):
    class Swish(nn.Module):
        def forward(self, values):
            return values * values.sigmoid()

    with pytest.raises(DriftsightError, match="defined for ReLU, and the model uses sigmoid"):
        attribute(dense(4, 2, activation=Swish), PIXELS, method)
