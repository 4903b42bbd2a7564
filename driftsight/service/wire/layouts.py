"""Which axes of a tensor are the frames, the rows, the columns and the colours."""

import numpy as np

from driftsight.errors import BadFrameError
from driftsight.features.decoding import LARGEST_PIXEL_COUNT, LONGEST_SIDE, TOO_MANY_PIXELS


def as_pictures(values: np.ndarray, batched: bool, layout: str) -> np.ndarray:
    """A view, as frames x height x width x 1 or 3. `batched` says that the first axis counts frames."""
    if values.ndim == 5 and values.shape[1] == 1:
        values = values[:, 0]  # Each row of V1 came as a batch of one.
    if layout == "auto":
        # No grey picture is three pixels wide, so this is one in colour whose sender left the batch out.
        batched = batched and values.shape[2:] != (3,)
        layout = _infer(values.shape, batched)
    pictures = values[..., None] if layout == "nhw" else values
    pictures = pictures[None] if pictures.ndim == 3 and not batched else pictures
    if pictures.ndim == 4 and layout == "nchw":
        pictures = pictures.transpose(0, 2, 3, 1)
    if pictures.ndim != 4 or pictures.shape[3] not in (1, 3):
        problem = f"its tensor of shape {list(values.shape)} does not fit --tensor-layout {layout}"
        raise BadFrameError("unsupported", problem)
    _, height, width, _ = pictures.shape
    if height * width > LARGEST_PIXEL_COUNT or max(height, width) > LONGEST_SIDE:
        raise BadFrameError("oversized", TOO_MANY_PIXELS)
    return pictures


def _infer(shape: tuple[int, ...], batched: bool) -> str:
    if len(shape) == 3 and batched:
        return "nhw"
    if len(shape) in (3, 4):
        for channels in (3, 1):
            first, last = shape[-3] == channels, shape[-1] == channels
            if first != last:
                return "nchw" if first else "nhwc"
            if first:
                raise BadFrameError(
                    "unsupported",
                    f"its tensor of shape {list(shape)} can be read in two ways; set --tensor-layout",
                )
    advice = {
        2: "for embeddings, fit the reference on embeddings; for one grey picture, set --tensor-layout nhw",
        3: "for a batch of grey pictures, set --tensor-layout nhw",
    }.get(max(len(shape), 2), "a picture has 1 or 3 channels")
    raise BadFrameError("unsupported", f"its tensor of shape {list(shape)} is no picture: {advice}")
