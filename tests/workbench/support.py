import numpy as np
import torch
from torch import nn

from driftsight.features.decoding import decode
from driftsight.models.explain.subject import as_inputs
from driftsight.models.explain.workbench.gallery import Picture
from tests.support import picture

MARKUP = "<b>bold</b>"


def network(seed):
    """Its head is centred on the pictures, so that its answers vary."""
    torch.manual_seed(seed)
    body = nn.Sequential(nn.Conv2d(3, 6, 3), nn.ReLU(), nn.Conv2d(6, 6, 3), nn.ReLU())
    net = nn.Sequential(
        body, nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(6, 3), nn.BatchNorm1d(3, 1e-9, 1)
    )
    net(as_inputs(np.stack([decode(picture(number), (16, 16)) for number in range(24)])))
    return net.eval().requires_grad_(False)


def some_pictures(count=24):
    return [Picture(f"{number}.jpg", picture(number), label="cat") for number in range(count)]


def finish(work):
    while work.step():
        pass


def probabilities(subject, count=24):
    return subject.probabilities(np.stack([decode(picture(n), subject.size) for n in range(count)]))
