"""The part classifier: one linear layer on the explained model's frozen features, and how it learns."""

import math
from typing import Annotated, ClassVar

import torch
from pydantic import BaseModel, Field
from torch import Tensor, nn
from torch.nn import functional

from driftsight.models.explain.parts.f1 import calibrated_f1
from driftsight.models.training.task import Model, Task
from driftsight.settings import EncoderOptions

DROPOUT = 0.3


class Part(BaseModel):
    name: str
    # Calibrated, on the examples of the test split.
    f1: Annotated[float, Field(ge=0, le=1)] = 0
    learned_from: int = 0
    tested_on: int = 0


class PartsDesign(BaseModel):
    model: str
    # The size and scaling of a model that does not state them.
    inputs: EncoderOptions = EncoderOptions()
    # Of the explained model's weights.
    fingerprint: str
    layers: Annotated[list[str], Field(min_length=1)]
    channels: Annotated[int, Field(gt=0)]
    parts: Annotated[list[Part], Field(min_length=2)]
    # What `explain` explains unless it is told otherwise.
    class_name: str = ""


class PartClassifier(Model):
    kind: ClassVar[str] = "part classifier"
    Design = PartsDesign
    design: PartsDesign
    centre: Tensor
    spread: Tensor

    def __init__(self, design: PartsDesign) -> None:
        super().__init__()
        self.design = design
        self.register_buffer("centre", torch.zeros(design.channels))
        self.register_buffer("spread", torch.ones(design.channels))
        self.dropout = nn.Dropout(DROPOUT)
        self.linear = nn.Linear(design.channels, len(design.parts))

    def forward(self, features: Tensor) -> Tensor:
        """From ... x channels to each part's log-odds against all else."""
        logits: Tensor = self.linear(self.dropout((features - self.centre) / self.spread))
        return logits

    def name(self, points: Tensor) -> Tensor:
        """The part that each example's points x channels show."""
        return self.forward(points.float().mean(1)).argmax(1)

    def grad_cam(self, features: Tensor) -> Tensor:
        """Parts x H x W, from channels x H x W.

        Under average pooling and a linear layer, a channel's mean gradient is its weight over the number
        of cells. So one product gives the Grad-CAM of every part, with no backward pass.
        """
        scaled = (features - self.centre[:, None, None]) / self.spread[:, None, None]
        return torch.einsum("pc,chw->phw", self.linear.weight, scaled).relu()


class PartTask(Task):
    """An example is the points of one region, and its part. A number past the last part is no part."""

    measure: ClassVar[str] = "calibrated F1"
    model: PartClassifier

    def __init__(self, design: PartsDesign, centre: Tensor, spread: Tensor) -> None:
        super().__init__()
        self.model = PartClassifier(design)
        self.model.centre, self.model.spread = centre, spread
        # Random first weights would stay in the maps as noise.
        nn.init.zeros_(self.model.linear.weight)
        nn.init.constant_(self.model.linear.bias, -math.log(len(design.parts)) - 1)

    def forward(self, points: Tensor, part: Tensor) -> Tensor:
        """Each point learns to find its part, and their mean to tell it from the other parts."""
        logits: Tensor = self.model(points.float())
        parts = logits.shape[2]
        wanted = functional.one_hot(part, parts + 1)[:, None, :parts].expand_as(logits)
        finding = functional.binary_cross_entropy_with_logits(logits, wanted.to(logits.dtype)) * parts
        naming = functional.cross_entropy(logits.mean(1), part, ignore_index=parts, reduction="sum")
        return finding + naming / len(part)

    def outcomes(self, *batch: Tensor) -> Tensor:
        points, part = batch
        return torch.stack([part, self.model.name(points)], 1)

    def score(self, outcomes: Tensor) -> float:
        truth, named = outcomes.numpy().T
        return float(calibrated_f1(truth, named, len(self.model.design.parts)).mean())
