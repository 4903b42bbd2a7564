"""Camera-days: all that one site recorded on one local date. Splits never divide one."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from driftsight.models.road.footage import DRY, WET, Footage
from driftsight.models.road.sites import Site
from driftsight.models.road.timeline import Flags, Indices

DAY = 24 * 3600
SEASONS = 4


def day_numbers(footage: Footage) -> Indices:
    """Numbers each frame's camera-day, from 0."""
    site, date = np.unique(footage.sites, return_inverse=True)[1], _dates(footage)
    return np.unique(site * 2**32 + date, return_inverse=True)[1]


def _dates(footage: Footage) -> Indices:
    return (footage.local_times // DAY).astype(np.intp)


@dataclass(frozen=True)
class CameraDays:
    site_names: list[str]
    of_frames: Indices
    # The rest have a row for each day. A site is a place in `site_names`, and season 0 is winter.
    site: Indices
    date: Indices
    season: Indices
    dry: Indices
    wet: Indices

    @classmethod
    def of(cls, footage: Footage, sites: Mapping[str, Site]) -> Self:
        numbers = day_numbers(footage)
        firsts = footage[np.unique(numbers, return_index=True)[1]]
        (names, site), date = np.unique(firsts.sites, return_inverse=True), _dates(firsts)
        month = date.astype("datetime64[D]").astype("datetime64[M]").astype(np.intp)
        southern = np.array([sites[name].latitude < 0 for name in names])[site]
        season = ((month + 1) // 3 + 2 * southern) % SEASONS
        dry, wet = (np.bincount(numbers[footage.labels == each], minlength=len(site)) for each in (DRY, WET))
        return cls(names.tolist(), numbers, site, date, season, dry, wet)

    @property
    def labelled(self) -> Flags:
        return self.dry + self.wet > 0

    @property
    def periods(self) -> Indices:
        """For each site, the days from its first to its last."""
        firsts = np.flatnonzero(np.diff(self.site, prepend=-1))
        return np.asarray(np.maximum.reduceat(self.date, firsts) - self.date[firsts] + 1)
