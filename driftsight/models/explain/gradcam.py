"""Grad-CAM (Selvaraju et al., 2017), for feature maps and for a transformer's tokens."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from driftsight.errors import DriftsightError
from driftsight.models.explain.layers import Forward, as_maps, tapped


def grad_cam(network: Forward, layer: nn.Module, inputs: Tensor, targets: int | Sequence[int]) -> Tensor:
    """N x h x w, at the layer's size: ReLU(sum of the channels, each weighted by its mean gradient).

    `targets` is one class, or one for each input. The network's weights may be frozen.
    """
    kept: list[Tensor] = []

    def keep(output: Tensor) -> Tensor:
        kept.append(output.detach().requires_grad_())
        return kept[-1]

    with tapped(layer, keep), torch.enable_grad():
        scores = network(inputs)[torch.arange(len(inputs)), targets].sum()
    maps = as_maps(kept[-1].detach(), inputs.shape)
    if maps is None or not scores.requires_grad:
        raise DriftsightError("Grad-CAM needs a layer with a feature map that bears on the answer.")
    gradients = as_maps(torch.autograd.grad(scores, kept[-1], materialize_grads=True)[0], inputs.shape)
    assert gradients is not None
    if kept[-1].ndim == 3 and not gradients.any():
        raise DriftsightError("Only the class token of this layer bears on the answer. Take an earlier one.")
    return (gradients.mean((2, 3), keepdim=True) * maps).sum(1).relu()


def enlarged(maps: Tensor, shape: Sequence[int]) -> Tensor:
    """From N x h x w to the H x W in which `shape` ends."""
    return functional.interpolate(maps[:, None], tuple(shape[-2:]), mode="bilinear")[:, 0]
