"""The road model as one ONNX graph, to which a stream hands back the features of its earlier frames."""

from pathlib import Path

import torch
from torch import Tensor, nn

from driftsight.models.road.learning.network import RoadModel
from driftsight.models.road.stream import NOTE, StreamSettings
from driftsight.models.training.export import export_onnx


def export(model: RoadModel, path: Path) -> float:
    design, seeded = model.design, torch.Generator().manual_seed(0)
    inputs = {"image": torch.randint(256, (3, *design.size[::-1], 3), generator=seeded, dtype=torch.uint8)}
    outputs = ["score"]
    if design.head:
        inputs["history"] = torch.rand(3, design.length - 1, model.single.in_features, generator=seeded)
        inputs["fresh"] = torch.tensor([True, False, False])
        outputs.append("next_history")
    settings = StreamSettings.model_validate(design, from_attributes=True)
    return export_onnx(_Streamed(model.cpu()), inputs, outputs, {NOTE: settings.model_dump_json()}, path)


class _Streamed(nn.Module):
    def __init__(self, model: RoadModel) -> None:
        super().__init__()
        self.model = model

    def forward(
        self, image: Tensor, history: Tensor | None = None, fresh: Tensor | None = None
    ) -> tuple[Tensor, ...]:
        features = self.model.encode(image)[:, None]
        if history is None or fresh is None:
            return (self.model.judge(features).sigmoid(),)
        sequence = torch.cat([features.where(fresh[:, None, None], history), features], dim=1)
        return self.model.judge(sequence).sigmoid(), sequence[:, 1:]
