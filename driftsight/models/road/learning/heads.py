"""Three ways to read a sequence of features, N x frames x channels, into one vector."""

import math

import torch
from torch import Tensor, nn

from driftsight.models.road.presets import HeadName

LAYERS = 3
DROPOUT = 0.3
# At first, a frame counts this much of the next.
FADING = 0.4
CHANGE_GAIN = 3


class TemporalHead(nn.Module):
    """Corrects a weighted mean of the frames' own logits, so it starts from all that they know."""

    def __init__(self, name: HeadName, channels: int, hidden: int, length: int) -> None:
        super().__init__()
        reader: nn.Module
        if name == "cnn":
            reader, width = _Convolution(channels + 1, hidden), hidden * (length - 1)
        else:
            reader, width = _Recurrent(channels + 1, hidden, dense=name == "dense-lstm"), hidden
        last = nn.Linear(hidden, 1, bias=False)
        nn.init.zeros_(last.weight)
        self.correction = nn.Sequential(
            reader, nn.Linear(width, hidden), nn.ReLU(), nn.Dropout(DROPOUT), last
        )
        self.recency = nn.Parameter(torch.tensor([math.log(FADING) * age for age in reversed(range(length))]))

    def forward(self, features: Tensor, logits: Tensor) -> Tensor:
        # Whole features would let it learn the training sites, which their changes hide.
        changes = CHANGE_GAIN * (features - features[:, -1:])
        correction: Tensor = self.correction(torch.cat([changes, logits[..., None]], dim=-1))
        return (logits * self.recency.softmax(dim=0)).sum(dim=1) + correction[:, 0]


class _Recurrent(nn.Module):
    """If dense, each layer reads the features and the outputs of all layers before it."""

    def __init__(self, channels: int, hidden: int, dense: bool) -> None:
        super().__init__()
        self._dense, self._hidden = dense, hidden
        widths = [channels + layer * hidden if dense or not layer else hidden for layer in range(LAYERS)]
        self.layers = nn.ModuleList(nn.LSTM(width, hidden) for width in widths)

    def forward(self, features: Tensor) -> Tensor:
        # Time comes first, as in ONNX, and all layers share one first state: each spares the export steps.
        features, blank = features.transpose(0, 1), features.new_zeros(1, features.shape[0], self._hidden)
        for layer in self.layers:
            output: Tensor = layer(features, (blank, blank))[0]
            features = torch.cat([features, output], dim=-1) if self._dense else output
        return output[-1]


class _Convolution(nn.Module):
    def __init__(self, channels: int, hidden: int) -> None:
        super().__init__()
        self.layer = nn.Conv1d(channels, hidden, kernel_size=2)

    def forward(self, features: Tensor) -> Tensor:
        return torch.relu(self.layer(features.transpose(1, 2))).flatten(1)
