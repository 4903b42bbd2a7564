"""The sizes of a study. Importing this needs no torch."""

from dataclasses import dataclass

# What `fit` needs at least.
REFERENCE_WINDOWS = 2
# Windows from one pool overlap, and so differ less than new ones. With this many, their distances still
# scatter nine tenths as much.
POOL_WINDOWS = 3


@dataclass(frozen=True)
class Plan:
    window: int = 1000
    draws: int = 100
    # The strength of the faint background image.
    faint: float = 0.1
    seed: int = 0
