"""The sizes of a study. Importing this needs no torch."""

from dataclasses import dataclass

# In windows: all the pages, and those of them that one reference takes, which is the least that `fit` needs.
POOL_WINDOWS, REFERENCE_WINDOWS = 4, 2
# A reference's own sampling error hides or flatters a faint drift, so the draws are spread over many.
REFERENCES = 20


@dataclass(frozen=True)
class Plan:
    window: int = 1000
    draws: int = 100
    # The strength of the faint background image.
    faint: float = 0.035
    seed: int = 0
