"""Three ways to read a sequence of features, N x frames x channels, into one vector."""

import torch
from torch import Tensor, nn

from driftsight.models.road.presets import HeadName

LAYERS = 3
DROPOUT = 0.3


def temporal_head(name: HeadName, channels: int, hidden: int, length: int) -> nn.Sequential:
    """It gives a logit, which starts as 0."""
    if name == "cnn":
        reader, width = _Convolution(channels, hidden), hidden * (length - 1)
    else:
        reader, width = _Recurrent(channels, hidden, dense=name == "dense-lstm"), hidden
    last = nn.Linear(hidden, 1, bias=False)
    nn.init.zeros_(last.weight)
    return nn.Sequential(reader, nn.Linear(width, hidden), nn.ReLU(), nn.Dropout(DROPOUT), last)


class _Recurrent(nn.Module):
    """If dense, each layer reads the features and the outputs of all layers before it."""

    def __init__(self, channels: int, hidden: int, dense: bool) -> None:
        super().__init__()
        self._dense = dense
        widths = [channels + layer * hidden if dense or not layer else hidden for layer in range(LAYERS)]
        self.layers = nn.ModuleList(nn.LSTM(width, hidden, batch_first=True) for width in widths)

    def forward(self, features: Tensor) -> Tensor:
        for layer in self.layers:
            output: Tensor = layer(features)[0]
            features = torch.cat([features, output], dim=-1) if self._dense else output
        return output[:, -1]


class _Convolution(nn.Module):
    def __init__(self, channels: int, hidden: int) -> None:
        super().__init__()
        self.layer = nn.Conv1d(channels, hidden, kernel_size=2)

    def forward(self, features: Tensor) -> Tensor:
        return torch.relu(self.layer(features.transpose(1, 2))).flatten(1)
