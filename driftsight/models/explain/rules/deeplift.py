"""DeepLIFT's rescale rule (Shrikumar et al., 2017). The picture and its baseline run as a batch of two."""

import torch
from torch import Tensor
from torch.nn import functional

from driftsight.models.explain.question import Question
from driftsight.models.explain.rules.calls import MAX_POOLS, OTHER_ACTIVATIONS, RECTIFIERS, Call, Rules, ratio

_ELEMENTWISE = RECTIFIERS | OTHER_ACTIVATIONS | {"sigmoid", "hardsigmoid"}


class _Rescale(Rules):
    def stand_in(self, call: Call, output: Tensor) -> Tensor | None:
        if call.is_linear:
            return None
        first = call.varying[0]
        if len(output) != 2:
            raise self.refuse(call)
        if call.name in _ELEMENTWISE:
            return _secant(first, output)
        if call.name in MAX_POOLS:
            # The change comes from where the larger of the two maxima is.
            pool = getattr(functional, f"{call.name}_with_indices")
            _, places = pool(*call.args, **call.kwargs)
            place = torch.where(output[0] >= output[1], places[0], places[1]).flatten(1)
            return _secant(first.flatten(2).gather(2, place.expand(2, -1, -1)).view_as(output), output)
        if call.name == "mul":  # A gate: each factor counts with the mean of the other.
            second = call.varying[1]
            return first * second.detach().mean(0) + second * first.detach().mean(0)
        raise self.refuse(call)


def _secant(inputs: Tensor, output: Tensor) -> Tensor:
    change = inputs[0] - inputs[1]
    return torch.where(change.abs() > 1e-6, inputs * ratio(output[0] - output[1], change), output)


def deeplift(question: Question) -> Tensor:
    pair = torch.cat([question.inputs, question.baseline]).requires_grad_()
    [multipliers] = torch.autograd.grad(_Rescale().applied_to(question).score(pair)[0], pair)
    return multipliers[:1] * (question.inputs - question.baseline)
