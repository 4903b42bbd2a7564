"""Grad-CAM (Selvaraju et al., 2017), for feature maps and for a transformer's tokens."""

from collections.abc import Sequence
from contextlib import ExitStack

import torch
from torch import Tensor, nn
from torch.nn import functional

from driftsight.errors import DriftsightError
from driftsight.models.explain.layers import Forward, as_maps, tapped
from driftsight.models.explain.rules.calls import Call, Rules


class _FixedSpread(Rules):
    """Layer norms divide by a constant (Ali et al., 2022).

    More of the same evidence does not change a norm's output, so the true gradient is blind to the very
    tokens that made a sure answer.
    """

    def stand_in(self, call: Call, output: Tensor) -> Tensor | None:
        if call.name != "layer_norm":
            return None
        values, weight = call.args[0], call.argument(2, "weight")
        axes = tuple(range(-len(call.argument(1, "normalized_shape")), 0))
        variance = values.detach().var(axes, correction=0, keepdim=True)
        normed = (values - values.mean(axes, keepdim=True)) / (
            variance + call.argument(4, "eps", 1e-5)
        ).sqrt()
        scaled: Tensor = normed if weight is None else normed * weight
        return scaled


def grad_cam(network: Forward, layer: nn.Module, inputs: Tensor, targets: int | Sequence[int]) -> Tensor:
    """N x h x w, at the layer's size: ReLU(sum of the channels, each weighted by its mean gradient).

    Tokens keep their own gradients, since a mean would count those that the model pays no attention to.
    `targets` is one class, or one for each input. The network's weights may be frozen.
    """
    kept: list[Tensor] = []

    def keep(output: Tensor) -> Tensor:
        kept.append(output.detach().requires_grad_())
        if output.ndim == 3:
            later_layers.enter_context(_FixedSpread())
        return kept[-1]

    with tapped(layer, keep), torch.enable_grad(), ExitStack() as later_layers:
        scores = network(inputs)[torch.arange(len(inputs)), targets].sum()
    maps = as_maps(kept[-1].detach(), inputs.shape)
    if maps is None or not scores.requires_grad:
        raise DriftsightError("Grad-CAM needs a layer with a feature map that bears on the answer.")
    gradients = as_maps(torch.autograd.grad(scores, kept[-1], materialize_grads=True)[0], inputs.shape)
    assert gradients is not None
    if kept[-1].ndim == 3 and not gradients.any():
        raise DriftsightError("Only the class token of this layer bears on the answer. Take an earlier one.")
    weights = gradients if kept[-1].ndim == 3 else gradients.mean((2, 3), keepdim=True)
    return (weights * maps).sum(1).relu()


def enlarged(maps: Tensor, shape: Sequence[int]) -> Tensor:
    """From N x h x w to the H x W in which `shape` ends."""
    return functional.interpolate(maps[:, None], tuple(shape[-2:]), mode="bilinear")[:, 0]
