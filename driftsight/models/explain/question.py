"""What is explained, and in terms of what: the one shape in which every method is asked."""

from dataclasses import dataclass, replace
from typing import Self

import torch
from torch import Tensor, nn

from driftsight.models.explain.layers import Forward, activations, tapped


@dataclass(frozen=True)
class Question:
    # From a batch like `inputs` to N x 1: a class's logit or log-odds, or a neuron's activation.
    score: Forward
    # A batch of one: the picture, or what a layer makes of it.
    inputs: Tensor
    # The same, for a blank picture.
    baseline: Tensor
    # For the methods that draw samples. None leaves it to each.
    samples: int | None = None
    of_pixels: bool = True

    def at(self, layer: nn.Module) -> Self:
        """The same score, in terms of a layer's activations."""

        def score(values: Tensor) -> Tensor:
            with tapped(layer, lambda _: values):
                return self.score(self.inputs.expand(len(values), -1, -1, -1))

        with torch.no_grad():
            inputs, baseline = (activations(self.score, layer, one) for one in (self.inputs, self.baseline))
        return replace(self, score=score, inputs=inputs, baseline=baseline, of_pixels=False)
