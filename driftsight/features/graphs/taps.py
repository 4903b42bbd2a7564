"""Finds the tensors of a model that are worth watching, and how to pool each."""

import difflib
import math
from dataclasses import dataclass
from itertools import groupby

import numpy as np
import onnx

from driftsight.errors import DriftsightError
from driftsight.features.embeddings import LARGEST_WIDTH

MOST_TAPS = 5
FEWEST_TAPS = 4
# Below this, a tensor is still the picture, or already a mask.
FEWEST_CHANNELS = 4
_UPSAMPLING_OPS = ("Resize", "Upsample", "ConvTranspose", "DepthToSpace")
_REARRANGING_OPS = ("Reshape", "Transpose", "Flatten", "Squeeze", "Unsqueeze", "Pad", "Slice", "Cast")


@dataclass(frozen=True)
class Tap:
    name: str
    channels: int
    pooled_axes: tuple[int, ...]
    positions: int


def describe(name: str, shape: tuple[int, ...], batch: int, aspect: float) -> Tap | None:
    """Read a shape as a map, tokens or a vector for `batch` pictures; None if it is none of these."""
    pooled: tuple[int, ...]
    if len(shape) == 4 and shape[0] == batch:
        # The two axes that have the picture's proportions are the spatial ones.
        first, last = (abs(math.log(shape[axis + 1] / shape[axis] / aspect)) for axis in (2, 1))
        channel_axis, pooled = (1, (2, 3)) if first <= last or shape[2:] == (1, 1) else (3, (1, 2))
    elif len(shape) == 3 and batch in shape[:2]:
        channel_axis, pooled = 2, (1 if shape[0] == batch else 0,)
    elif len(shape) == 2 and shape[0] == batch:
        channel_axis, pooled = 1, ()
    else:
        return None
    if shape[channel_axis] > LARGEST_WIDTH:
        return None
    return Tap(name, shape[channel_axis], pooled, math.prod(shape[axis] for axis in pooled))


def trunk(graph: onnx.GraphProto, chains: dict[str, list[str]]) -> list[str]:
    """The tensors that everything must pass on its way to the model's deepest point.

    That point is the output, or where a decoder scales up. Residual branches and skip
    connections are not on the trunk, so its tensors are whole blocks' results.
    """
    deepest = [
        node.input[0] for node in graph.node if node.op_type in _UPSAMPLING_OPS and node.input[0] in chains
    ]
    convolved = {node.output[0] for node in graph.node if "Conv" in node.op_type}
    # A Resize before any convolution is preprocessing, not a decoder.
    deepest = [name for name in deepest if convolved.intersection(chains[name])]
    ends = deepest or [value.name for value in graph.output if value.name in chains] or list(chains)
    chain = max((chains[name] for name in ends), key=len)
    rearranged = {node.output[0] for node in graph.node if node.op_type in _REARRANGING_OPS}
    return [name for name in chain[1:] if name not in rearranged]


def choose(on_trunk: list[Tap]) -> list[Tap]:
    """The last tensor at each resolution; in a transformer, which has one, evenly spaced blocks."""
    maps: list[Tap] = []
    for tap in on_trunk:
        if tap.positions > 1 and tap.channels >= FEWEST_CHANNELS:
            if maps and len(tap.pooled_axes) == 2 and tap.positions > maps[-1].positions:
                break
            maps.append(tap)
    if not maps:
        if not on_trunk:
            raise DriftsightError("Found no feature maps or tokens in the model. Name tensors with --taps.")
        return [max(reversed(on_trunk), key=lambda tap: tap.channels)]
    stages = [list(stage) for _, stage in groupby(maps, key=lambda tap: tap.positions)]
    chosen = {stage[-1] for stage in stages}
    longest = max(stages, key=len)
    if len(stages) < FEWEST_TAPS and len(longest) > 2 * FEWEST_TAPS:
        chosen.update(_evenly(longest, MOST_TAPS - len(stages) + 2)[1:])
    return _evenly([tap for tap in maps if tap in chosen], MOST_TAPS)


def check_names(names: list[str], chains: dict[str, list[str]]) -> None:
    for name in names:
        if name not in chains:
            close = difflib.get_close_matches(name, chains, cutoff=0.3)
            hint = f" Did you mean {' or '.join(close)}?" if close else ""
            raise DriftsightError(f"The model has no tensor {name!r} that comes from the image alone.{hint}")


def _evenly(taps: list[Tap], count: int) -> list[Tap]:
    return [taps[index] for index in np.unique(np.linspace(0, len(taps) - 1, count).round().astype(int))]
