"""One spelling for the names of classes and parts."""

import re
import unicodedata

_SIDES = ("left", "right")


def spelled(name: str) -> str:
    """
    >>> spelled(" Sports_Car ")
    'sports car'
    """
    return " ".join(unicodedata.normalize("NFKC", name).casefold().replace("_", " ").split())


def part_name(name: str, merge_sides: bool = True) -> str:
    """
    >>> part_name("front_left_door"), part_name("Right-Mirror"), part_name("left")
    ('front door', 'mirror', 'left')
    """
    words = re.split(r"[ -]+", spelled(name))
    kept = [word for word in words if not (merge_sides and word in _SIDES)]
    return " ".join(kept or words)
