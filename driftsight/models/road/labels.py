"""The labels of a frame, however they are spelt."""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from driftsight.errors import DriftsightError
from driftsight.models.road.footage import DRY, UNLABELLED, WET

UNUSABLE_LABELS = ("dark", "offline", "poor visibility", "over-exposed")
_OTHER_SPELLINGS = {
    "": ("unlabelled", "unlabeled", "unknown", "none", "null", "na", "nan", "-", "?"),
    "dry": ("dry road", "0", "0.0", "0,0", "false"),
    "wet": ("wet road", "1", "1.0", "1,0", "true"),
    "poor visibility": ("low visibility",),
    "over-exposed": ("over-exposure",),
}


def _bare(spelling: str) -> str:
    # A minus sign stays, as -1 means dry to some and unlabelled to others.
    return re.sub(r"[\s_/#]|-(?!\d)", "", spelling.lower())


_NAMES = {
    _bare(spelling): name
    for name in ("", "dry", "wet", *UNUSABLE_LABELS)
    for spelling in (name, *_OTHER_SPELLINGS.get(name, ()))
}


def label_names(cells: dict[int, str]) -> list[str]:
    """
    >>> label_names({2: "Wet", 3: "poor_visibility", 4: "Overexposed", 5: "N/A", 6: "0"})
    ['wet', 'poor visibility', 'over-exposed', '', 'dry']
    """
    names: dict[str, str] = {}
    for line, cell in cells.items():
        if cell not in names:
            if _bare(cell) not in _NAMES:
                raise DriftsightError(
                    f"line {line}: the label {cell!r} is unknown. "
                    f"Use dry, wet, {', '.join(UNUSABLE_LABELS)}, or leave it empty."
                )
            names[cell] = _NAMES[_bare(cell)]
    return [names[cell] for cell in cells.values()]


def label_codes(names: Sequence[str]) -> NDArray[np.int8]:
    codes = {"dry": DRY, "wet": WET}
    return np.array([codes.get(name, UNLABELLED) for name in names], np.int8)


def parse_labels(cells: dict[int, str]) -> NDArray[np.int8]:
    """DRY, WET or UNLABELLED for each line's cell."""
    return label_codes(label_names(cells))
