"""Where the cameras stand, and on which days they record."""

from dataclasses import dataclass
from datetime import date, timedelta
from zoneinfo import ZoneInfo

import numpy as np

NEW_YEAR, DAYS_IN_YEAR = date(2023, 1, 1), 365
# Every fourth site records on consecutive days, as a camera that was added late would.
BRIEF_EVERY = 4
# All far enough from the poles to have a day and a night throughout the year.
REGIONS = [
    (45.1, 7.7, "Europe/Rome"),
    (41.9, 13.2, "Europe/Rome"),
    (52.4, 13.1, "Europe/Berlin"),
    (53.2, -1.6, "Europe/London"),
    (40.4, -3.7, "Europe/Madrid"),
    (47.2, 1.5, "Europe/Paris"),
    (51.8, 20.1, "Europe/Warsaw"),
    (42.6, -74.8, "America/New_York"),
    (41.6, -89.0, "America/Chicago"),
    (45.4, -122.5, "America/Los_Angeles"),
    (-34.9, -59.4, "America/Argentina/Buenos_Aires"),
    (36.3, 139.0, "Asia/Tokyo"),
    (29.2, 77.1, "Asia/Kolkata"),
    (-37.2, 144.9, "Australia/Melbourne"),
    (-38.2, 175.7, "Pacific/Auckland"),
    (-26.2, 28.0, "Africa/Johannesburg"),
]


@dataclass(frozen=True)
class Site:
    name: str
    seed: int
    latitude: float
    longitude: float
    zone: ZoneInfo
    # Degrees clockwise from north.
    heading: float
    # Per hour, of the water that the asphalt's texture does not hold.
    drainage: float
    minutes_between_frames: int
    days: tuple[date, ...]
    labelled_days: frozenset[date]

    def summer(self, day: date) -> float:
        """1 on the warmest day, a month after the solstice, and 0 on the coldest."""
        northern = np.cos(2 * np.pi * ((day - NEW_YEAR).days - 200) / DAYS_IN_YEAR)
        return float(1 + np.sign(self.latitude) * northern) / 2


def plan_sites(count: int, days: int, labelled: float, seed: int) -> list[Site]:
    regions = np.random.default_rng(seed).permutation(len(REGIONS))
    sites = []
    for index in range(count):
        rng = np.random.default_rng([seed, index + 1])
        latitude, longitude, zone = REGIONS[regions[index % len(REGIONS)]]
        sites.append(
            Site(
                name=f"site-{index + 1:02}",
                seed=int(rng.integers(2**63)),
                latitude=round(latitude + rng.uniform(-0.4, 0.4), 3),
                longitude=round(longitude + rng.uniform(-0.4, 0.4), 3),
                zone=ZoneInfo(zone),
                heading=rng.uniform(0, 360),
                drainage=rng.uniform(1.2, 3.5),
                minutes_between_frames=int(rng.choice([12, 15])),
                days=(calendar := _calendar(rng, days, brief=(index + 1) % BRIEF_EVERY == 0)),
                labelled_days=_some(rng, calendar, labelled),
            )
        )
    return sites


def _calendar(rng: np.random.Generator, count: int, brief: bool) -> tuple[date, ...]:
    if brief:
        numbers = rng.integers(DAYS_IN_YEAR - count + 1) + np.arange(count)
    else:
        numbers = _one_in_each_part(rng, DAYS_IN_YEAR, count)
    return tuple(NEW_YEAR + timedelta(days=int(number)) for number in numbers)


def _some(rng: np.random.Generator, days: tuple[date, ...], share: float) -> frozenset[date]:
    count = max(round(share * len(days)), int(share > 0))
    return frozenset(days[index] for index in _one_in_each_part(rng, len(days), count))


def _one_in_each_part(rng: np.random.Generator, total: int, parts: int) -> np.ndarray:
    edges = np.linspace(0, total, parts + 1).round().astype(int)
    return rng.integers(edges[:-1], edges[1:])
