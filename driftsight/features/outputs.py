"""What the served model answered for a frame, as a SOURCE or a caller gives it."""

import re
import reprlib
from pathlib import Path

import numpy as np

from driftsight.errors import BadFrameError
from driftsight.features.embeddings import parse_npy
from driftsight.features.frames import Output, read_bytes

# pandas writes 3.0 in a column that has gaps.
_CLASS_NUMBER = re.compile(r"([0-9]{1,5})(?:[.,]0{1,2})?")


def parse_output(cell: str, folder: Path) -> Output | None:
    """A manifest's cell. Other text stays as it is, to be reported with the outputs that cannot be used."""
    if number := _CLASS_NUMBER.fullmatch(cell):
        return int(number[1])
    return folder / cell.replace("\\", "/") if cell.lower().endswith(".npy") else cell or None


def read_output(output: Output) -> np.ndarray:
    """As a batch of one frame."""
    if isinstance(output, str):
        raise BadFrameError("corrupt", f"{reprlib.repr(output)} is neither a class number nor a .npy file")
    try:
        if isinstance(output, Path):
            output = parse_npy(read_bytes(output), "it is no .npy file")
        array = np.asarray(output)
    except BadFrameError as error:
        raise BadFrameError(error.reason, f"the output cannot be read: {error}") from None
    except ValueError:
        raise BadFrameError("corrupt", "the output is not one row of numbers") from None
    return array[None]
