"""A ResNet that scores each frame, and may also read the frames before it."""

from typing import Any, Self

import torch
from pydantic import BaseModel, Field
from torch import Tensor, nn
from transformers import ResNetConfig, ResNetModel

from driftsight.errors import DriftsightError
from driftsight.features.graphs.stock import stock_files
from driftsight.features.scalings import SCALINGS
from driftsight.models.road.learning.heads import TemporalHead
from driftsight.models.road.presets import BRIGHTEST, HeadName
from driftsight.models.training.sizes import Size
from driftsight.models.training.task import Model

SEQUENCE_LENGTH = 6
_LAYOUT = (
    "embedding_size",
    "layer_type",
    "hidden_act",
    "downsample_in_first_stage",
    "downsample_in_bottleneck",
)


class RoadDesign(BaseModel, frozen=True):
    # Arguments of ResNetConfig.
    backbone: dict[str, Any]
    size: Size
    head: HeadName | None = None
    hidden: int
    # Seconds between the frames that it learned from.
    step: float
    # The highest mean level of a frame that it judges.
    brightest: float = BRIGHTEST
    threshold: float = Field(0.5, ge=0, le=1)

    @property
    def length(self) -> int:
        return SEQUENCE_LENGTH if self.head else 1


class RoadModel(Model):
    kind = "road model"
    Design = RoadDesign
    design: RoadDesign

    def __init__(self, design: RoadDesign) -> None:
        super().__init__()
        self.design, channels = design, design.backbone["hidden_sizes"][-1]
        self.backbone = ResNetModel(ResNetConfig(**design.backbone))
        self.single = nn.Linear(channels, 1)
        self.temporal = design.head and TemporalHead(design.head, channels, design.hidden, design.length)
        for name, values in zip(("mean", "std"), SCALINGS["imagenet"], strict=True):
            self.register_buffer(name, 255 * torch.tensor(values))

    @classmethod
    def pretrained(cls, name: str, stages: int, **design: Any) -> Self:
        with stock_files(name) as (config, weights):
            layout = {key: config[key] for key in _LAYOUT if key in config}
            layout |= {key: config[key][:stages] for key in ("depths", "hidden_sizes")}
            model = cls(RoadDesign(backbone=layout, **design))
            own = model.backbone.state_dict()
            if unfit := [key for key in own if key not in weights or weights[key].shape != own[key].shape]:
                raise DriftsightError(f"The weights in {name} do not fit its config.json, at {unfit[0]}.")
            model.backbone.load_state_dict({key: torch.tensor(weights[key]) for key in own})
        return model

    def copy(self, **changes: Any) -> Self:
        """What a new head adds has fresh weights."""
        model = type(self)(self.design.model_copy(update=changes))
        model.load_state_dict(self.state_dict(), strict=False)
        return model

    def encode(self, pixels: Tensor) -> Tensor:
        """From ... x H x W x 3, from 0 to 255, to ... x channels."""
        scaled = (pixels.flatten(0, -4).float() - self.get_buffer("mean")) / self.get_buffer("std")
        features: Tensor = self.backbone(scaled.permute(0, 3, 1, 2)).pooler_output
        return features.reshape(*pixels.shape[:-3], -1)

    def judge(self, features: Tensor) -> Tensor:
        """From N x length x channels to the logit of each sequence's last frame."""
        logits: Tensor = self.single(features)[..., 0]
        return self.temporal(features, logits) if self.temporal else logits[:, -1]

    def forward(self, sequences: Tensor) -> Tensor:
        return self.judge(self.encode(sequences))
