"""What every protocol comes down to: named tensors, and small fields beside them."""

import math
import struct
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from driftsight.errors import BadFrameError
from driftsight.service.wire.limits import MOST_AXES, MOST_FRAMES, MOST_TENSORS, check_count

# Numbers, or a list of strings.
Values = np.ndarray | list[bytes]

DATATYPES = {
    "BOOL": "?",
    **{f"UINT{8 * size}": f"<u{size}" for size in (1, 2, 4, 8)},
    **{f"INT{8 * size}": f"<i{size}" for size in (1, 2, 4, 8)},
    **{f"FP{8 * size}": f"<f{size}" for size in (2, 4, 8)},
    "BF16": "<u2",
}
NAMES_SHOWN = 5


@dataclass
class Tensor:
    """It is read only when asked for, and one that is damaged spoils no other."""

    name: str
    read: Callable[[], Values]
    # Whether the first axis is sure to count frames.
    batched: bool = False

    @cached_property
    def values(self) -> Values:
        values = self.read()
        if not (len(values) if isinstance(values, list) else values.size):
            raise BadFrameError("empty", f"{self.name[:80]!r} holds no values")
        return values


@dataclass
class Batch:
    tensors: list[Tensor] = field(default_factory=list)
    fields: dict[str, object] = field(default_factory=dict)

    def named(self, name: str) -> Tensor | None:
        """By its whole name, or else by the last part of a dotted one."""
        found = [tensor for tensor in self.tensors if f".{tensor.name}".endswith(f".{name}")]
        return min(found, key=lambda tensor: len(tensor.name), default=None)

    def choose(self, name: str | None, flag: str, rank: Callable[[Tensor], int]) -> Tensor:
        """The tensor of that name, or else the one with the highest rank."""
        if name and (named := self.named(name)):
            return named
        if not self.tensors:
            raise BadFrameError("unsupported", "it holds no tensor, image or link")
        if name:
            raise BadFrameError("unsupported", f"it has {_names(self.tensors)}, but {flag} is {name!r}")
        if len(self.tensors) == 1:
            return self.tensors[0]
        check_count(len(self.tensors), MOST_TENSORS, "tensors to choose from")
        ranks, errors = [], []
        for tensor in self.tensors:
            try:
                ranks.append(rank(tensor))
            except BadFrameError as error:
                ranks.append(0)
                errors.append(error)
        if not (highest := max(ranks)) and errors:
            raise errors[0]
        best = [tensor for tensor, its_rank in zip(self.tensors, ranks, strict=True) if its_rank == highest]
        if len(best) > 1:
            raise BadFrameError("unsupported", f"it has {_names(best)}; say which to use with {flag}")
        return best[0]


@dataclass
class Payload:
    format: str
    # One, except that each row of V1 is a batch of its own.
    batches: list[Batch]
    is_response: bool
    id: str | None = None


def from_raw(raw: bytes | memoryview, datatype: str, shape: Sequence[int]) -> Values:
    """Little-endian and row-major. Each string follows its length."""
    if datatype == "BYTES":
        return _split_strings(raw)
    if len(raw) % (dtype := _dtype(datatype)).itemsize:
        raise BadFrameError("corrupt", f"a tensor of {datatype} cannot have {len(raw):,} bytes")
    values = np.frombuffer(raw, dtype)
    return shaped((values.astype(np.uint32) << 16).view(np.float32) if datatype == "BF16" else values, shape)


def from_numbers(values: np.ndarray, datatype: str, shape: Sequence[int]) -> np.ndarray:
    """For numbers that came in a wider type than their own."""
    if (dtype := _dtype(datatype)).kind == "f" or datatype == "BF16":
        return shaped(values if values.dtype.kind == "f" else values.astype(float), shape)
    if not np.array_equal(narrow := values.astype(dtype), values):
        raise BadFrameError("corrupt", f"a tensor of {datatype} holds numbers that do not fit that type")
    return shaped(narrow, shape)


def shaped(values: np.ndarray, shape: Sequence[int]) -> np.ndarray:
    """One axis may be -1, as clients copy it from a model's metadata."""
    check_count(len(shape), MOST_AXES, "axes in one tensor")
    try:
        if min(shape, default=0) >= -1 and abs(math.prod(shape)) <= values.size:
            return values.reshape(tuple(shape))
    except ValueError:
        pass
    raise BadFrameError("corrupt", f"a tensor of shape {list(shape)} cannot hold its {values.size:,} values")


def _dtype(datatype: str) -> np.dtype:
    if datatype not in DATATYPES:
        raise BadFrameError("unsupported", f"the protocol has no datatype {datatype[:20]!r}")
    return np.dtype(DATATYPES[datatype])


def _split_strings(raw: bytes | memoryview) -> list[bytes]:
    strings: list[bytes] = []
    end = 0
    while end + 4 <= len(raw):
        start = end + 4
        if (end := start + struct.unpack_from("<I", raw, end)[0]) <= len(raw):
            strings.append(bytes(raw[start:end]))
            check_count(len(strings), MOST_FRAMES, "strings in one tensor")
    if end != len(raw):
        raise BadFrameError("corrupt", "the lengths in a tensor of BYTES do not add up to its size")
    return strings


def _names(tensors: list[Tensor]) -> str:
    shown = ", ".join(repr(tensor.name[:80]) for tensor in tensors[:NAMES_SHOWN])
    return shown + " and more" * (len(tensors) > NAMES_SHOWN)
