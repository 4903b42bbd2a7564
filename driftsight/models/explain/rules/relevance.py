"""Layer-wise relevance propagation and deep Taylor decomposition (Montavon et al., 2017 and 2019).

A unit's relevance is its value times its gradient. A rule gives each unit a sum of shares, one per input;
scaled by a constant to the unit's value, that sum has the gradient that splits relevance by those shares.
"""

import torch
from torch import Tensor

from driftsight.errors import DriftsightError
from driftsight.models.explain.question import Question
from driftsight.models.explain.rules.calls import MAX_POOLS, RECTIFIERS, WEIGHTED, Call, Rules, ratio

# How much more LRP counts the inputs that agree with a unit's sign.
GAMMA = 0.25


class _Relevance(Rules):
    """With no `gamma`, only the inputs that agree count: deep Taylor's z+ rule."""

    def __init__(self, gamma: float | None, of_pixels: bool) -> None:
        super().__init__()
        self._gamma, self._of_pixels = gamma, of_pixels
        self.first: Call | None = None
        self._convolved: list[tuple[Tensor, Call]] = []
        # Ones that multiply the first layer's shares, so that their gradient is the pixels' relevance.
        self.gate = torch.ones(())

    def stand_in(self, call: Call, output: Tensor) -> Tensor | None:
        if not (call.is_linear or call.name in RECTIFIERS | MAX_POOLS):
            raise self.refuse(call)
        sign = output.detach().sign()
        if call.name in WEIGHTED:
            shares = self._weighted(call, call.args[1], output)
        elif call.name == "batch_norm" and (before := self._convolution_behind(call.args[0])):
            # As one layer with the convolution, whose weights it may turn over.
            scale = call.argument(3, "weight")
            scale = (1 if scale is None else scale) / (call.args[2] + call.argument(7, "eps", 1e-5)).sqrt()
            shares = self._weighted(before, before.args[1] * scale.view(-1, 1, 1, 1), output)
        elif call.name == "add" and len(call.varying) == 2:
            agreeing = sign * ((sign * call.varying[0]).relu() + (sign * call.varying[1]).relu())
            shares = agreeing if self._gamma is None else output + self._gamma * agreeing
        else:
            return None
        return shares * ratio(output, shares)

    def passes_back(self, call: Call, output: Tensor) -> None:
        if call.name == "conv2d":
            self._convolved.append((output, call))

    def _convolution_behind(self, tensor: Tensor) -> Call | None:
        return next((call for output, call in reversed(self._convolved) if output is tensor), None)

    def _weighted(self, call: Call, weights: Tensor, output: Tensor) -> Tensor:
        inputs, sign = call.args[0], output.detach().sign()

        def through(values: Tensor, weights: Tensor) -> Tensor:
            options = {name: value for name, value in call.kwargs.items() if name != "bias"}
            sums: Tensor = call.function(values, weights, None, *call.args[3:], **options)
            return sums

        if self._of_pixels and self.first is None:
            self.first, self.gate = call, torch.ones_like(inputs, requires_grad=True)
        if call is self.first:  # The zB rule: a pixel counts from the darkest or the brightest value.
            low, high = inputs.detach().aminmax()
            centred = through(self.gate * (inputs.detach() - (low + high) / 2), weights)
            return centred + sign * through(self.gate * (high - low) / 2, weights.abs())
        plain = through(inputs, weights)
        agreeing = (plain + sign * through(inputs.abs(), weights.abs())) / 2
        if self._gamma is None:
            return agreeing
        bias = (output - plain).detach()
        gamma = 0 if call.name == "linear" else self._gamma
        return plain + bias + gamma * (agreeing + sign * (sign * bias).relu())


def lrp(question: Question) -> Tensor:
    return _relevance(question, GAMMA)


def deep_taylor(question: Question) -> Tensor:
    relevance = _relevance(question, None)
    if question.score(question.inputs) <= 0:
        raise DriftsightError("deep-taylor shares out a positive score, and this one is not. Try lrp.")
    return relevance


def _relevance(question: Question, gamma: float | None) -> Tensor:
    rules, inputs = _Relevance(gamma, question.of_pixels), question.inputs.clone().requires_grad_()
    score = rules.applied_to(question).score(inputs)
    gate = rules.gate.requires_grad_()
    direct, gated = torch.autograd.grad(score, [inputs, gate], retain_graph=True, materialize_grads=True)
    if rules.first and gated.shape != inputs.shape:
        gated = _carried_back(gated, rules.first.args[0], inputs)
    return inputs * direct + gated


def _carried_back(relevance: Tensor, prepared: Tensor, pixels: Tensor) -> Tensor:
    """From what a model makes of its pixels by cropping, resizing or rearranging, to those pixels."""
    probe = torch.zeros_like(prepared, requires_grad=True)
    [spread] = torch.autograd.grad(prepared, pixels, probe, create_graph=True)
    # For each prepared value, the sum of the weights with which pixels go into it.
    [totals] = torch.autograd.grad(spread.sum(), probe, retain_graph=True)
    return torch.autograd.grad(prepared, pixels, ratio(relevance, totals))[0]
