"""Camera-days: all that one site recorded from one night to the next. Splits never divide one."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from driftsight.models.road.footage import DRY, WET, Footage
from driftsight.models.road.sites import Site
from driftsight.models.road.timeline import DAY, Flags, Indices

SEASONS = 4


@dataclass(frozen=True)
class CameraDays:
    site_names: list[str]
    # Numbers each frame's day, from 0.
    of_frames: Indices
    # The rest have a row for each day. A site is a place in `site_names`, and season 0 is winter.
    site: Indices
    date: Indices
    season: Indices
    dry: Indices
    wet: Indices

    @classmethod
    def of(cls, footage: Footage, sites: Mapping[str, Site]) -> Self:
        names, site = np.unique(footage.sites, return_inverse=True)
        # By the sun's time, since a camera's clock may keep UTC, whose midnight can fall at noon.
        ahead = np.array([sites[name].longitude / 360 * DAY for name in names])
        date = ((footage.times + ahead[site]) // DAY).astype(np.intp)
        _, firsts, numbers = np.unique(site * 2**32 + date, return_index=True, return_inverse=True)
        site, date = site[firsts], date[firsts]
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
