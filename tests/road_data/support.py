from datetime import UTC, datetime

import numpy as np

from driftsight.models.road.footage import UNLABELLED, Footage
from driftsight.models.road.sites import Site

NEW_YEAR = datetime(2023, 1, 1, tzinfo=UTC).timestamp()
HOURS = np.arange(6, 19, 2)


def calendar(rng, sites, days, labelled=0.5, brief=()):
    """Footage without files, from sites around the world, whose days straddle UTC's midnight."""
    rows, places = [], {}
    for number in range(sites):
        latitude, offset = rng.uniform(-60, 60), 3600 * int(rng.integers(-11, 13))
        places[name := f"site-{number:02}"] = Site(latitude, offset / 240, UTC)
        for day in np.sort(rng.choice(days if number in brief else 365, days, replace=False)):
            wet_until = rng.choice([0, 0, 9, 15])
            labels = (wet_until > HOURS).astype(int) if rng.random() < labelled else [UNLABELLED] * len(HOURS)
            times = NEW_YEAR + 86400 * day + 3600 * HOURS - offset
            rows += [(None, name, time, offset, label, "") for time, label in zip(times, labels, strict=True)]
    return Footage(*map(np.array, zip(*rows, strict=True))), places
