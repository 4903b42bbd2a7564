"""Deals whole photos to training, validation and test, so that no two splits hold parts of one photo."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence

import numpy as np
from numpy.typing import NDArray

TRAINING, VALIDATION, TEST = range(3)
# A fifth is for the test, since a part's F1 decides whether it may explain anything.
SHARES = np.array([0.7, 0.1, 0.2])


def split_by_photo(photos: Sequence[Hashable], parts: Sequence[str], seed: int) -> NDArray[np.int64]:
    """The split of each example. Rare parts are dealt first, so that they too reach every split."""
    showing: dict[str, dict[Hashable, None]] = defaultdict(dict)
    for photo, part in zip(photos, parts, strict=True):
        showing[part][photo] = None
    random, dealt = np.random.default_rng(seed), dict[Hashable, int]()
    for own in sorted(map(list, showing.values()), key=len):
        held = Counter(dealt[photo] for photo in own if photo in dealt)
        for photo in (own[at] for at in random.permutation(len(own))):
            if photo not in dealt:
                dealt[photo] = int(np.argmin([held[split] for split in range(3)] / SHARES))
                held[dealt[photo]] += 1
    return np.array([dealt[photo] for photo in photos])
