"""What the served model answered for a frame, as a SOURCE or a caller gives it."""

import re
from pathlib import Path

import numpy as np

from driftsight.errors import BadFrameError
from driftsight.features.embeddings import parse_npy
from driftsight.features.frames import Output, read_bytes

# pandas writes 3.0 in a column that has gaps.
_CLASS_NUMBER = re.compile(r"([0-9]{1,5})(?:[.,]0{1,2})?")


def outputs_in(cells: list[str], folder: Path) -> list[Output | None]:
    """A manifest's column `output`. One that mostly holds other things is the user's own, and is ignored."""
    outputs = [_parse_cell(cell, folder) for cell in cells]
    foreign = {cell for cell, output in zip(cells, outputs, strict=True) if cell and output is None}
    # A mark for gaps, such as NA, counts once.
    return outputs if len(foreign) <= max(1, len(set(outputs) - {None})) else [None] * len(cells)


def _parse_cell(cell: str, folder: Path) -> Output | None:
    if number := _CLASS_NUMBER.fullmatch(cell):
        return int(number[1])
    return folder / cell.replace("\\", "/") if cell.lower().endswith(".npy") else None


def read_output(output: Output) -> np.ndarray:
    """As a batch of one frame."""
    try:
        if isinstance(output, Path):
            output = parse_npy(read_bytes(output), "it is no .npy file")
        array = np.asarray(output)
    except BadFrameError as error:
        raise BadFrameError(error.reason, f"the output cannot be read: {error}") from None
    except ValueError:
        raise BadFrameError("corrupt", "the output is not one row of numbers") from None
    return array.squeeze()[None]
