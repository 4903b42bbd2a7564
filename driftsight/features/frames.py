"""A frame: one picture or embedding, with what is known about it."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from driftsight.errors import BadFrameError

DEFAULT_STREAM = "default"
LONGEST_STREAM_NAME = 200
LARGEST_FRAME_BYTES = 128 * 2**20

Content = bytes | Path | Image.Image | np.ndarray
# A row of logits or probabilities, a .npy file that holds one, or a class number. Text is refused.
Output = np.ndarray | Sequence[float] | Path | int | str


@dataclass(frozen=True, slots=True)
class KafkaPlace:
    topic: str
    partition: int
    offset: int
    # Among the record's frames.
    place: int


@dataclass(frozen=True, slots=True)
class Keepsake:
    """What can show a frame again once its picture is gone."""

    link: str | None = None
    # Where the service has stored the picture.
    copy: str | None = None
    # A JPEG in base64.
    thumbnail: str | None = None
    record: KafkaPlace | None = None


@dataclass(slots=True)
class Frame:
    id: str | int
    content: Content
    stream: str = DEFAULT_STREAM
    time: float | None = None
    label: str = ""
    # Set where the layout of folders is all that is known: each may be a class or a camera.
    folder: Path | None = None
    # What the served model answered.
    output: Output | None = None
    keepsake: Keepsake | None = None
    # For `fit`: how well the served model did on it, from 0 to 1, and the kind of drift that it shows.
    quality: float | str | None = None
    condition: str = ""


def check_frame_size(size: int) -> None:
    if size > LARGEST_FRAME_BYTES:
        raise BadFrameError("oversized", f"it is larger than {LARGEST_FRAME_BYTES // 2**20} MB")


def check_stream_name(name: str) -> None:
    if len(name) > LONGEST_STREAM_NAME:
        raise BadFrameError("bad_stream", f"its stream's name is over {LONGEST_STREAM_NAME} characters")


def read_bytes(content: bytes | Path) -> bytes:
    if isinstance(content, Path):
        try:
            check_frame_size(content.stat().st_size)
            content = content.read_bytes()
        except (OSError, ValueError) as error:
            raise BadFrameError("unreadable", getattr(error, "strerror", None) or str(error)) from None
    if not content:
        raise BadFrameError("empty", "it has no bytes")
    check_frame_size(len(content))
    return content
