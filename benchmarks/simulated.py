"""Healthy streams in feature space, for months that no data set holds."""

from dataclasses import dataclass

import numpy as np
from scipy.signal import lfilter

from driftsight import Frame
from driftsight.detectors.daily import DAY

YEAR = 365 * DAY
WEATHER_SECONDS = DAY
WEATHER_AXES = 3


@dataclass(frozen=True)
class SimulatedCamera:
    """Sizes are in deviations of a frame's own noise, per feature."""

    seed: int
    width: int = 32
    seconds_apart: float = 120
    # Between neighbouring frames.
    correlation: float = 0
    heavy_tails: bool = False
    night: float = 0
    weather: float = 0
    seasons: float = 0

    @property
    def name(self) -> str:
        return f"camera-{self.seed}"

    def frames(self, first_day: float, days: float, shift: float = 0) -> list[Frame]:
        """Each call has weather of its own. `shift` is a drift in all features."""
        own, rng = (
            np.random.default_rng(self.seed),
            np.random.default_rng([self.seed, round(first_day * DAY)]),
        )
        times = np.arange(first_day * DAY, (first_day + days) * DAY, self.seconds_apart)
        mixing = own.normal(size=(self.width, self.width)) / np.sqrt(self.width)
        view, night, summer, autumn, *weather = own.normal(size=(4 + WEATHER_AXES, self.width))

        noise = _wander(rng, len(times), self.width, self.correlation)
        noise *= np.exp(rng.normal(0, 0.3 * self.heavy_tails, (len(times), 1)))
        clouds = _wander(rng, len(times), WEATHER_AXES, np.exp(-self.seconds_apart / WEATHER_SECONDS))
        year = 2 * np.pi * times / YEAR
        # The days grow longer and shorter by three hours.
        darkness = 1 / (1 + np.exp(-12 * (np.cos(2 * np.pi * times / DAY) - 0.4 * np.sin(year))))
        scene = self.night * np.outer(darkness, night) + self.weather * clouds @ weather / np.sqrt(
            WEATHER_AXES
        )
        scene += self.seasons * (np.outer(np.sin(year), summer) + np.outer(np.cos(year), autumn))
        rows = (noise + scene) @ mixing + 3 * view + shift
        return [
            Frame(index, row, self.name, time)
            for index, (row, time) in enumerate(zip(rows, times.tolist(), strict=True))
        ]


def _wander(rng: np.random.Generator, count: int, width: int, correlation: float) -> np.ndarray:
    """An autoregressive process of unit variance."""
    steps = rng.normal(size=(count, width))
    steps[1:] *= np.sqrt(1 - correlation**2)
    return np.asarray(lfilter([1], [1, -correlation], steps, axis=0))
