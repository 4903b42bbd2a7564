"""Wraps a torch classifier so that it takes plain pictures and gives plain logits."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from driftsight.models.explain.subject import two_sided


class Scaled(nn.Module):
    def __init__(
        self, model: nn.Module, mean: Sequence[float], std: Sequence[float], bgr: bool = False
    ) -> None:
        super().__init__()
        self.model, self._bgr = model, bgr
        for name, values in (("mean", mean), ("std", std)):
            self.register_buffer(name, torch.tensor(values, dtype=torch.float32).reshape(-1, 1, 1))
        self.eval().requires_grad_(False)

    def forward(self, pictures: Tensor) -> Tensor:
        scaled = (pictures - self.get_buffer("mean")) / self.get_buffer("std")
        output = self.model(scaled.flip(1) if self._bgr else scaled)
        logits: Tensor = getattr(output, "logits", output)
        return two_sided(logits[:, None] if logits.ndim == 1 else logits)
