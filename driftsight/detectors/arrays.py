"""Array types, and the base of everything that is fitted and then stored."""

import base64
import io
from itertools import accumulate, pairwise
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, PlainSerializer, PlainValidator

Floats = NDArray[np.floating[Any]]
Integers = NDArray[np.integer[Any]]


def as_floats(numbers: np.ndarray) -> Floats:
    """Integers would overflow in differences, and BLAS knows two kinds of float only."""
    return numbers if numbers.dtype == np.float32 else numbers.astype(np.float64, copy=False)


def split_taps(features: Floats, widths: list[int]) -> list[Floats]:
    return [as_floats(features[:, start:end]) for start, end in pairwise(accumulate(widths, initial=0))]


def _to_text(array: Floats) -> str:
    buffer = io.BytesIO()
    np.save(buffer, array, allow_pickle=False)
    return base64.b64encode(buffer.getvalue()).decode()


def _from_text(value: Floats | str) -> Floats:
    if isinstance(value, np.ndarray):
        return value
    try:
        array: Floats = np.load(io.BytesIO(base64.b64decode(value)), allow_pickle=False)
    except Exception as error:  # The header is Python source, and its parser raises all sorts.
        raise ValueError("not a .npy file") from error
    return array


# In JSON, an array is a base64 .npy file: exact, and never a pickle.
StoredFloats = Annotated[Floats, PlainValidator(_from_text), PlainSerializer(_to_text, when_used="json")]


class Fitted(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")
