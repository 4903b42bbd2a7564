"""Strided convolutions encode, pixel shuffles decode, and the text mask joins at the last layer."""

from itertools import pairwise
from typing import Annotated

import torch
from pydantic import BaseModel, Field
from torch import Tensor, nn
from torch.nn import functional

from driftsight.models.training.sizes import Size
from driftsight.models.training.task import Model

MOST_CLASSES = 255
# At a sixteenth of the size these see most of a page, as telling a header from a footer needs.
DILATIONS = (2, 4)
LAST_CHANNELS = 8


class SegmenterDesign(BaseModel, frozen=True):
    classes: tuple[str, ...] = Field(min_length=2, max_length=MOST_CLASSES)
    size: Size
    widths: tuple[Annotated[int, Field(gt=0, multiple_of=4)], ...] = Field(min_length=2, max_length=6)
    uses_text: bool = True


class Segmenter(Model):
    """From uint8 pixels (N x H x W x 3) and text masks (N x H x W) to logits (N x classes x H x W)."""

    kind = "segmenter"
    Design = SegmenterDesign
    design: SegmenterDesign

    def __init__(self, design: SegmenterDesign) -> None:
        super().__init__()
        self.design, widths = design, design.widths
        self.encoder = nn.ModuleList([_convolution(3, widths[0], stride=2)])
        for narrow, wide in pairwise(widths):
            self.encoder.append(nn.Sequential(_convolution(narrow, wide, stride=2), _Residual(wide)))
        self.context = nn.Sequential(*(_Residual(widths[-1], dilation) for dilation in DILATIONS))
        self.decoder = nn.ModuleList(_Doubling(wide, narrow) for wide, narrow in pairwise(widths[::-1]))
        self.spread = nn.Conv2d(widths[0], 4 * max(LAST_CHANNELS, len(design.classes)), 1)
        self.classifier = nn.Conv2d(self.spread.out_channels // 4 + design.uses_text, len(design.classes), 1)

    def forward(self, image: Tensor, text: Tensor | None = None) -> Tensor:
        # White paper becomes 0, as the convolutions' padding is.
        features, skips = 1 - image.permute(0, 3, 1, 2).float() / 255, []
        for stage in self.encoder:
            skips.append(features := stage(features))
        features = self.context(skips.pop())
        for stage in self.decoder:
            features = stage(features, skips.pop())
        features = _shuffled(self.spread(features), image.shape[1:3])
        if self.design.uses_text:
            assert text is not None
            features = torch.cat([features, text[:, None].to(features.dtype) / 255], dim=1)
        logits: Tensor = self.classifier(features)
        return logits


def _convolution(inputs: int, outputs: int, stride: int = 1, dilation: int = 1) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, 3, stride, dilation, dilation, bias=False),
        nn.BatchNorm2d(outputs),
        nn.ReLU(inplace=True),
    )


def _shuffled(features: Tensor, shape: torch.Size) -> Tensor:
    """Twice the size, less the row or column that halving an odd side added."""
    return functional.pixel_shuffle(features, 2)[..., : shape[0], : shape[1]]


class _Residual(nn.Module):
    def __init__(self, channels: int, dilation: int = 1) -> None:
        super().__init__()
        self.branch = _convolution(channels, channels, dilation=dilation)

    def forward(self, features: Tensor) -> Tensor:
        return features.add(self.branch(features))


class _Doubling(nn.Module):
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.blend = _convolution(inputs // 4 + outputs, outputs)

    def forward(self, features: Tensor, skip: Tensor) -> Tensor:
        blended: Tensor = self.blend(torch.cat([_shuffled(features, skip.shape[2:]), skip], dim=1))
        return blended
