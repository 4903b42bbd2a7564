"""Finds a classifier's logits, probabilities or class numbers among a response's tensors."""

import math
from functools import partial

import numpy as np

from driftsight.errors import BadFrameError
from driftsight.service.wire.limits import MOST_FRAMES, check_count
from driftsight.service.wire.tensors import Batch, Tensor

_ROW_NAMES = ("logit", "prob", "softmax", "score", "pred")
_CLASS_NAMES = ("class", "label", "pred")


def read_outputs(batches: list[Batch], name: str | None, width: int | None) -> np.ndarray:
    """A row or a class number for each frame. `width` is that of the reference's outputs, if known."""
    parts = [
        _rows(batch.choose(name, "--output-name", partial(_rank, width=width)), width) for batch in batches
    ]
    if len({part.shape[1:] for part in parts}) != 1:
        raise BadFrameError("corrupt", "its predictions differ in length")
    check_count(sum(map(len, parts)), MOST_FRAMES, "frames")
    return np.concatenate(parts)


def _rows(tensor: Tensor, width: int | None) -> np.ndarray:
    values = tensor.values
    if isinstance(values, list) or values.dtype.kind not in "fiub":
        raise BadFrameError("unsupported", f"its output {tensor.name[:80]!r} holds no numbers")
    values = values.astype(int) if values.dtype.kind == "b" else values
    if values.ndim < 2 and not tensor.batched:
        # One frame's row with no batch axis, or one number for each frame.
        is_row = values.size == width if width else values.dtype.kind == "f"
        values = values.reshape((1, -1) if is_row else -1)
    if max(values.shape[1:], default=1) != math.prod(values.shape[1:]):
        problem = f"its output of shape {list(values.shape)} is not one row of classes for each frame"
        raise BadFrameError("unsupported", problem)
    rows = values.reshape(len(values), -1)
    return rows[:, 0] if rows.shape[1] == 1 and rows.dtype.kind != "f" else rows


def _rank(tensor: Tensor, width: int | None) -> int:
    """The reference's width counts most. Then come named rows, logits first, and then class numbers."""
    rows, name = _rows(tensor, width), tensor.name.lower()
    numbers = int(rows.size // len(rows))
    words = _ROW_NAMES if rows.ndim == 2 else _CLASS_NAMES
    telling = next((len(words) - place for place, word in enumerate(words) if word in name), 0)
    return 1 + 100 * (numbers == width) + telling * (10 if numbers > 1 else rows.ndim == 1)
