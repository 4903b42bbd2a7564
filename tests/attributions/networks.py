"""Small networks with random weights, written in the ways that trip hooks on modules."""

from itertools import pairwise

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from driftsight.models.explain.subject import GREY, Subject, as_inputs

SIZE = (20, 16)
PIXELS = np.random.default_rng(0).integers(256, size=(*SIZE[::-1], 3), dtype=np.uint8)
INPUTS = as_inputs(PIXELS[None])
BASELINE = torch.full_like(INPUTS, GREY / 255)


class Residual(nn.Module):
    """One in-place ReLU used twice, a functional one whose result is dropped, and `+=`."""

    labels = ("cat, tabby", "dog", "crane, bird", "crane, machine")

    def __init__(self):
        super().__init__()
        self.stem, self.branch = nn.Conv2d(3, 6, 3, padding=1), nn.Conv2d(6, 6, 3, padding=1, bias=False)
        self.norm, self.relu = nn.BatchNorm2d(6), nn.ReLU(inplace=True)
        self.last, self.head = nn.Conv2d(6, 8, 3, padding=1), nn.Linear(8, 4)
        for values in (self.norm.weight, self.norm.bias, self.norm.running_mean):
            nn.init.normal_(values, std=0.5)

    def forward(self, pictures):
        trunk = functional.max_pool2d(self.relu(self.stem(pictures)), 3, 2, 1)
        joined = self.norm(self.branch(trunk))
        joined += trunk
        features = self.last(self.relu(joined))
        features.relu_()
        return self.head(features.mean((2, 3)))


def subject_of(build, seed=0):
    torch.manual_seed(seed)
    network = build().eval().requires_grad_(False)
    return Subject("the model", SIZE, [f"c{at}" for at in range(network(INPUTS).shape[1])], network)


def residual(seed=0):
    return subject_of(Residual, seed)


def dense(*widths, activation=nn.ReLU):
    def build():
        layers = [nn.Flatten(), nn.Linear(PIXELS.size, widths[0])]
        for before, after in pairwise(widths):
            layers += [activation(), nn.Linear(before, after)]
        return nn.Sequential(*layers)

    return subject_of(build)


def weights_of(subject):
    linear = [layer for layer in subject.network if isinstance(layer, nn.Linear)]
    return [(layer.weight.double().numpy(), layer.bias.double().numpy()) for layer in linear]


def per_pixel(values):
    return np.asarray(values).reshape(3, *SIZE[::-1]).sum(axis=0)
