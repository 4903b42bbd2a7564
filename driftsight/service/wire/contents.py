"""Finds the frames among a request's tensors: encoded images, pixels, embeddings or links."""

import math
import re
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from driftsight.errors import BadFrameError
from driftsight.features.decoding import LARGEST_PIXEL_COUNT, stated_pixel_count
from driftsight.features.embeddings import LARGEST_WIDTH
from driftsight.features.frames import Content
from driftsight.monitor.reference import Reference
from driftsight.service.wire.layouts import as_pictures
from driftsight.service.wire.limits import MOST_FRAMES, MOST_LINKS, MOST_PIXELS, check_count
from driftsight.service.wire.links import Link
from driftsight.service.wire.packing import from_base64, is_file
from driftsight.service.wire.scaling import Scaler
from driftsight.service.wire.tensors import Batch, Tensor
from driftsight.settings import FormatOptions

_URL = re.compile(rb"[a-zA-Z][a-zA-Z0-9+.-]{0,15}://")
# Ranks. A mask, a size or a camera's address must not be taken for the frame beside it.
_UNLIKELY, _POSSIBLE, _GREY, _LISTED_LINK, _SURE = range(5)


class Contents:
    """Without a reference, pictures and embeddings are both taken."""

    def __init__(self, options: FormatOptions, reference: Reference | None) -> None:
        encoder = reference.contents.encoder if reference else None
        self._options, self._takes_pictures = options, encoder is not None
        self._width = reference.contents.baseline.width if reference and not encoder else None
        self._scaler = Scaler(options, encoder.channel_order if encoder else "rgb")

    def split(self, batch: Batch) -> Sequence[Content]:
        """One for each frame. Pictures are as they came, with three axes, until `finish` has seen them."""
        tensor = batch.choose(self._options.input_name, "--input-name", self._rank)
        parts = self._parts(tensor)
        check_count(len(parts), MOST_FRAMES, "frames")
        return [from_string(part) if isinstance(part, bytes) else part for part in parts]

    def finish(self, content: Content, stream: str) -> Content:
        if isinstance(content, np.ndarray):
            return self._scaler.pixels(content, stream) if content.ndim == 3 else content.copy()
        return content

    def _parts(self, tensor: Tensor) -> list[bytes] | np.ndarray:
        if isinstance(values := tensor.values, list):
            return values
        if values.dtype.kind not in "fiu":
            raise BadFrameError("unsupported", f"{tensor.name[:80]!r} holds neither pixels nor embeddings")
        if files := _spelt_out_files(values):
            return files
        if (rows := self._embeddings(values)) is not None:
            return rows
        if self._width:
            problem = (
                f"the reference takes embeddings of {self._width} numbers, not shape {list(values.shape)}"
            )
            raise BadFrameError("corrupt", problem)
        return as_pictures(values, tensor.batched, self._options.tensor_layout)

    def _embeddings(self, values: np.ndarray) -> np.ndarray | None:
        if self._takes_pictures or (not self._width and self._options.tensor_layout != "auto"):
            return None
        # Pooling layers leave axes of length one.
        row = values.shape[1:] if values.ndim > 1 else values.shape
        width = max(row, default=1)
        fits = width == self._width if self._width else 1 < width <= LARGEST_WIDTH
        return values.reshape(-1, width) if fits and width == math.prod(row) else None

    def _rank(self, tensor: Tensor) -> int:
        if isinstance(tensor.values, list):
            return max(map(self._rank_string, tensor.values[:3]))
        with suppress(BadFrameError):
            parts = self._parts(tensor)
            if isinstance(parts, list) or self._width or parts.shape[3:] == (3,):
                return _SURE
            return _GREY if parts.ndim == 4 else _POSSIBLE
        return _POSSIBLE if tensor.values.ndim > 2 else _UNLIKELY

    def _rank_string(self, string: bytes) -> int:
        if _URL.match(string):
            listed = string.startswith(tuple(prefix.encode() for prefix in self._options.link_prefixes))
            return _LISTED_LINK if listed else _POSSIBLE
        return _SURE if is_file(from_string(string)) else _UNLIKELY


def from_string(string: bytes) -> bytes:
    """What is no image is passed on, to be refused alone while the rest of its batch goes on."""
    if _URL.match(string):
        return Link(string.strip())
    return string if is_file(string) else from_base64(string) or string


def check_work(contents: Sequence[Content]) -> None:
    """A small message can ask for many downloads, or hold many huge pictures that pack well."""
    check_count(sum(isinstance(content, Link) for content in contents), MOST_LINKS, "links")
    files = [content for content in contents if isinstance(content, bytes) and is_file(content)]
    if len(files) * LARGEST_PIXEL_COUNT > MOST_PIXELS:
        check_count(sum(map(stated_pixel_count, files)), MOST_PIXELS, "pixels in all")


def _spelt_out_files(values: np.ndarray) -> list[bytes]:
    """Triton's DALI models take each encoded image as a row of UINT8."""
    if values.dtype != np.uint8 or values.ndim not in (1, 2):
        return []
    rows = np.atleast_2d(values)
    if not is_file(rows[0, :16].tobytes()):
        return []
    check_count(len(rows), MOST_FRAMES, "frames")
    return [row.tobytes() for row in rows]
