"""Runs a prepared graph for its taps as they are before pooling."""

from typing import NamedTuple

import numpy as np
import onnx
from numpy.typing import NDArray

from driftsight.features.decoding import Pixels
from driftsight.features.encoder import PIXELS
from driftsight.features.graphs.prepare import unpooled_name
from driftsight.features.graphs.taps import describe
from driftsight.features.runtime import open_session

# A class token, and perhaps one for distillation or some registers. They come before the patches.
MOST_PLACELESS_TOKENS = 9
LARGEST_PATCH = 64


class TapMap(NamedTuple):
    # A row per position, a column per channel.
    values: NDArray[np.float32]
    # The rows and columns that its last positions cover, in reading order.
    grid: tuple[int, int]


class MapEncoder:
    """It has a session of its own, on one CPU thread, so `Encoder` never pays for the maps."""

    def __init__(self, graph: bytes) -> None:
        model = onnx.load_from_string(graph)
        tensors = {name for node in model.graph.node for name in node.output}
        self._taps = [output.name for output in model.graph.output]
        self._unpooled = [name for name in map(unpooled_name, self._taps) if name in tensors]
        model.graph.output.extend(onnx.ValueInfoProto(name=name) for name in self._unpooled)
        self._session = open_session(model.SerializeToString())
        batch, height, width, _ = self._session.get_inputs()[0].shape
        self.size: tuple[int, int] = (width, height)
        self._batch: int = batch if isinstance(batch, int) else 1

    def encode(self, pixels: Pixels) -> tuple[NDArray[np.float32], dict[int, TapMap]]:
        """The pooled taps side by side, and by their numbers those that have places in the picture."""
        names = self._taps + self._unpooled
        results = self._session.run(names, {PIXELS: np.stack([pixels] * self._batch)})
        outputs = dict(zip(names, results, strict=True))
        tensors = (outputs.get(unpooled_name(tap)) for tap in self._taps)
        maps = (None if tensor is None else self._first_map(tensor) for tensor in tensors)
        pooled = np.concatenate([outputs[tap][0] for tap in self._taps])
        return pooled, {number: found for number, found in enumerate(maps) if found}

    def _first_map(self, tensor: NDArray[np.float32]) -> TapMap | None:
        tap = describe("", tensor.shape, self._batch, self.size[0] / self.size[1])
        if tap is None or tap.positions == 1:
            return None
        first = np.moveaxis(tensor, tap.pooled_axes, range(len(tap.pooled_axes)))[..., 0, :]
        grid = first.shape[:2] if first.ndim == 3 else patch_grid(tap.positions, self.size)
        return TapMap(first.reshape(tap.positions, tap.channels), grid) if grid else None


def patch_grid(tokens: int, size: tuple[int, int]) -> tuple[int, int] | None:
    """The rows and columns of square patches that leave the fewest tokens over; None if none fit."""
    width, height = size
    grids = ((height // side, width // side) for side in range(1, min(LARGEST_PATCH, *size) + 1))
    return next((grid for grid in grids if 0 <= tokens - grid[0] * grid[1] <= MOST_PLACELESS_TOKENS), None)
