"""Every attribution method behind one call."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor

from driftsight.errors import DriftsightError
from driftsight.features.decoding import Pixels
from driftsight.models.explain import gradients, perturbations
from driftsight.models.explain.gradcam import enlarged, grad_cam
from driftsight.models.explain.layers import Forward, activations, as_maps, neurons
from driftsight.models.explain.methods import BLACK_BOX_METHODS, METHODS, UnfitMethodError, method_named
from driftsight.models.explain.question import Question
from driftsight.models.explain.rules import deeplift, guided, relevance
from driftsight.models.explain.subject import GREY, Subject, as_inputs

_BY_RULES: dict[str, Callable[[Question], Tensor]] = {
    "deconvnet": guided.deconvnet,
    "guided-backprop": guided.guided_backprop,
    "guided-gradcam": guided.guided_backprop,
    "lrp": relevance.lrp,
    "deep-taylor": relevance.deep_taylor,
    "deeplift": deeplift.deeplift,
}
_PER_INPUT = _BY_RULES | {
    "saliency": gradients.saliency,
    "smoothgrad": gradients.smoothgrad,
    "input-x-gradient": gradients.input_x_gradient,
    "integrated-gradients": gradients.integrated_gradients,
    "occlusion": perturbations.occlusion,
    "lime": perturbations.lime,
    "shapley": perturbations.shapley,
}
_CAMS = ("gradcam", "guided-gradcam")


def attribute(
    subject: Subject,
    pixels: Pixels,
    method: str,
    target: int | str | None = None,
    layer: str | None = None,
    neuron: int | None = None,
    samples: int | None = None,
    seed: int = 0,
) -> np.ndarray:
    """A map, H x W, of what speaks for the class `target`: by default, the likeliest.

    With `layer`, the map is drawn from that layer. With `neuron`, that neuron of the layer is explained in
    place of a class.
    """
    method, inputs = method_named(method), as_inputs(pixels[None])
    try:
        if subject.is_black_box and method not in BLACK_BOX_METHODS:
            raise UnfitMethodError("it needs gradients, and the model is a black box")
        if neuron is not None:
            score = _neuron_score(subject, layer, neuron)
        else:
            chosen = int(subject.probabilities(pixels[None]).argmax()) if target is None else target
            score = _class_score(subject, subject.class_number(chosen), log_odds=method in BLACK_BOX_METHODS)
        question = Question(score, inputs, torch.full_like(inputs, subject.blank / 255), samples)
        with torch.random.fork_rng(devices=[]), torch.enable_grad():
            torch.manual_seed(seed)
            heat = _heat(subject, question, method, layer if neuron is None or method in _CAMS else None)
    except UnfitMethodError as error:
        others = ", ".join(fitting_methods(subject))
        raise UnfitMethodError(
            f"{method} cannot be right for {subject.name}: {error}. These can: {others}."
        ) from None
    if not heat.isfinite().all():
        raise DriftsightError(f"{subject.name} gives values that are not finite for this picture.")
    return heat[0].detach().float().numpy()


def fitting_methods(subject: Subject) -> list[str]:
    """Found by trying the rules on the model."""
    if subject.is_black_box:
        return list(BLACK_BOX_METHODS)
    grey = torch.full((1, 3, *subject.size[::-1]), GREY / 255)
    question, unfit = Question(_class_score(subject, 0), grey, grey), set()
    for method, explain in _BY_RULES.items():
        try:
            with torch.enable_grad():
                explain(question)
        except UnfitMethodError:
            unfit.add(method)
        except DriftsightError:
            continue  # This concerns the picture, and not the model.
    if subject.default_layer is None:
        unfit.update(_CAMS)
    return [method for method in METHODS if method not in unfit]


def _heat(subject: Subject, question: Question, method: str, layer: str | None) -> Tensor:
    shape = question.inputs.shape
    if method in _CAMS:
        module = subject.layer(layer or _default_layer(subject))
        cam = enlarged(grad_cam(question.score, module, question.inputs, 0), shape)
        return cam if method == "gradcam" else cam * _PER_INPUT[method](question).sum(1)
    if layer is None:
        return _PER_INPUT[method](question).sum(1)
    module = subject.layer(layer)
    if method in BLACK_BOX_METHODS:
        raise DriftsightError(f"{method} works on the picture, so it takes a layer only with a neuron.")
    maps = as_maps(_PER_INPUT[method](question.at(module)), shape)
    if maps is None:
        raise DriftsightError(f"{layer} is no feature map. Name one of its neurons, or an earlier layer.")
    # Scaled so that the map keeps its sum.
    return enlarged(maps.sum(1), shape) * maps.shape[2:].numel() / shape[2:].numel()


def _default_layer(subject: Subject) -> str:
    if subject.default_layer is None:
        raise UnfitMethodError("the model has no feature map")
    return subject.default_layer


def _class_score(subject: Subject, number: int, log_odds: bool = False) -> Forward:
    """Unlike the logit, the log-odds can be had from a black box that gives probabilities."""

    def score(inputs: Tensor) -> Tensor:
        logits = subject.forward(inputs)
        own = logits[:, number : number + 1]
        if not log_odds or subject.multi_label:
            return own
        return own - torch.cat([logits[:, :number], logits[:, number + 1 :]], 1).logsumexp(1, keepdim=True)

    return score


def _neuron_score(subject: Subject, layer: str | None, neuron: int) -> Forward:
    network = subject.network
    module = subject.layer(name := layer or _default_layer(subject))

    def score(inputs: Tensor) -> Tensor:
        values = neurons(activations(network, module, inputs), inputs.shape)
        if not 0 <= neuron < values.shape[1]:
            raise DriftsightError(f"{name} has the neurons 0 to {values.shape[1] - 1}.")
        return values[:, neuron : neuron + 1]

    return score
