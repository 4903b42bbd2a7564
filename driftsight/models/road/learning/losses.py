"""The thesis's equations 2.2 and 2.4."""

import torch
from torch import Tensor
from torch.nn import functional

BETA = 0.9999
GAMMA = 2
MARGINS = (0.2, 0.3, 0.4)


def class_weights(counts: Tensor, beta: float = BETA) -> Tensor:
    """One over each class's effective number of examples (Cui et al., 2019), scaled to a mean of 1."""
    weights = (1 - beta) / (1 - beta ** counts.double())
    return (weights / weights.mean()).float()


def focal_loss(logits: Tensor, labels: Tensor, weights: Tensor, gamma: float = GAMMA) -> Tensor:
    """For each frame. With two classes, one logit and its negative stand for the equation's two."""
    signed = logits.float() * (2 * labels - 1)
    return -weights[labels] * torch.sigmoid(-signed) ** gamma * functional.logsigmoid(signed)


def tuple_loss(features: Tensor, present: Tensor) -> Tensor:
    """For each tuple of an anchor and four frames, each of which should lie farther than the one before.

    `present` says which of the four exist. The chain of comparisons passes over a missing one.
    """
    unit = functional.normalize(features.float(), dim=-1)
    distances = (unit[:, 1:] - unit[:, :1]).square().sum(dim=-1)
    nearer, has_nearer, loss = distances[:, 0], present[:, 0], torch.zeros_like(distances[:, 0])
    for at, margin in enumerate(MARGINS, start=1):
        loss = loss + (nearer - distances[:, at] + margin).relu() * (has_nearer & present[:, at])
        nearer, has_nearer = distances[:, at].where(present[:, at], nearer), has_nearer | present[:, at]
    return loss / 2
