"""The served model's quality on a frame, as people name it and write it."""

import math
import re

from driftsight.errors import DriftsightError

# Not `score`, which is as often the model's confidence.
QUALITY_NAMES = re.compile(
    r"(m|mean)?(iou|jaccard|dice|f1?score|f1|fmeasure|ap|accuracy)|(is)?correct(ness)?"
)
CONDITION_NAMES = re.compile(r"group|kind|drift(kind|type)?|corruption|perturbation")
WORDS = dict.fromkeys(["true", "yes", "correct", "right"], 1.0) | dict.fromkeys(
    ["false", "no", "incorrect", "wrong"], 0.0
)
MISSING = {"", "-", "na", "n/a", "#n/a", "nan", "none", "null"}
# Sums in single precision overshoot.
ROUNDING = 1e-5


def labelled_columns(header: list[str]) -> tuple[str, str]:
    """The names of the columns that hold the quality and the condition. The second may be absent."""
    quality = _column(header, "quality", QUALITY_NAMES)
    if quality is None:
        raise DriftsightError(
            "no column holds a quality. Name it quality, or else iou, dice, f1, accuracy or correct."
        )
    return quality, _column(header, "condition", CONDITION_NAMES) or "condition"


def parse_quality(given: float | str | None) -> float | None:
    """None where there is none. Raises `ValueError` for anything but a share or a truth value.

    >>> [parse_quality(cell) for cell in ("0.8", "0,8", "80 %", "TRUE", "n/a")]
    [0.8, 0.8, 0.8, 1.0, None]
    """
    text = str(given).strip().lower()
    if text in MISSING:
        return None
    if text in WORDS:
        return WORDS[text]
    number = math.nan
    if re.fullmatch(r"\+?(\d+([.,]\d*)?|[.,]\d+)(e[+-]?\d+)?\s*%?", text):
        number = float(text.rstrip("%").replace(",", ".")) / (100 if text.endswith("%") else 1)
    if not number <= 1 + ROUNDING:
        raise ValueError("Write a number from 0 to 1, a percentage with its % sign, or true or false.")
    return min(number, 1.0)


def _column(header: list[str], name: str, others: re.Pattern[str]) -> str | None:
    found = [column for column in header if column == name] or [
        column for column in header if others.fullmatch(re.sub(r"[\W_]", "", column))
    ]
    if len(found) > 1:
        raise DriftsightError(
            f"the {name} could be {found[0]!r} or {found[1]!r}. Give the name {name} to one column only."
        )
    return found[0] if found else None
