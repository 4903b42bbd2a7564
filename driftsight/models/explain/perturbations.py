"""The methods that blank out parts of the picture and watch the answer."""

import torch
from captum._utils.models.linear_model import SkLearnRidge
from captum.attr import Lime, Occlusion, ShapleyValueSampling
from skimage.segmentation import slic
from torch import Tensor

from driftsight.models.explain.question import Question
from driftsight.models.explain.subject import BATCH

# The occluding patch moves by a tenth of the picture, and is two such steps wide.
OCCLUSION_STEPS = 10
REGIONS = 36
LIME_SAMPLES = 200
LIME_KERNEL_WIDTH = 0.25
SHAPLEY_ORDERS = 6


def occlusion(question: Question) -> Tensor:
    """At each pixel, the mean fall of the score under the patches that cover it."""
    sides = question.inputs.shape[2:]
    strides = [-(-side // OCCLUSION_STEPS) for side in sides]
    falls: Tensor = Occlusion(question.score).attribute(
        question.inputs,
        sliding_window_shapes=(3, *(min(2 * step, side) for step, side in zip(strides, sides, strict=True))),
        strides=(3, *strides),
        baselines=question.baseline,
        target=0,
        perturbations_per_eval=BATCH,
    )
    return falls[:, :1]


def lime(question: Question) -> Tensor:
    """At each pixel, its region's weight in a ridge regression of the score on which regions are shown."""
    explainer = Lime(question.score, SkLearnRidge(alpha=0.01), _closeness)
    return _by_region(explainer, question, LIME_SAMPLES)


def shapley(question: Question) -> Tensor:
    """At each pixel, what its region adds to the score, averaged over random orders of the regions."""
    return _by_region(ShapleyValueSampling(question.score), question, SHAPLEY_ORDERS)


def regions(inputs: Tensor) -> Tensor:
    """SLIC superpixels, numbered from 0, as 1 x 1 x H x W."""
    picture = inputs[0].permute(1, 2, 0).numpy()
    return torch.tensor(slic(picture, REGIONS, compactness=30, sigma=1, start_label=0))[None, None].long()


def _by_region(explainer: Lime | ShapleyValueSampling, question: Question, samples: int) -> Tensor:
    values: Tensor = explainer.attribute(
        question.inputs,
        question.baseline,
        target=0,
        feature_mask=regions(question.inputs),
        n_samples=question.samples or samples,
        perturbations_per_eval=BATCH,
    )
    return values[:, :1]


def _closeness(_original: Tensor, _perturbed: Tensor, shown: Tensor, **_: object) -> Tensor:
    """A Gaussian of the cosine distance between the regions that are shown and all of them."""
    distance = 1 - shown.float().mean().sqrt()
    return (-((distance / LIME_KERNEL_WIDTH) ** 2) / 2).exp()
