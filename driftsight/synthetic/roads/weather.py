"""One day at one site: sun, cloud, showers, fog, and the water that they leave."""

from dataclasses import dataclass
from datetime import date, datetime, time

import numpy as np

from driftsight.features.sun import sun_position
from driftsight.synthetic.roads.fields import Field, Waves, mix, ramp
from driftsight.synthetic.roads.sites import Site
from driftsight.synthetic.roads.water import HELD, evaporation, water_film

STEP_MINUTES = 3
HOURS = np.arange(0, 24 * 60, STEP_MINUTES) / 60
# Frames are kept until the sun is this many degrees below the horizon, which leaves a few of the night.
LOWEST_SUN = -9
UNSETTLED_SHARE, DEWY_SHARE, FOGGY_SHARE = 0.72, 0.45, 0.09


@dataclass(frozen=True)
class Moment:
    seconds: float
    # Since midnight.
    hours: float
    elevation: float
    # The sun's degrees to the right of the camera's heading, from -180 to 180.
    bearing: float
    # The share of the sky that is covered.
    cloud: float
    # Millimetres per hour.
    rain: float
    # 0 to 1.
    fog: float
    # Millimetres.
    water: float


def spell(start: float, hours: float, fade: float = 0.01) -> Field:
    """1 for some hours of the day, and fading to 0 on both sides."""
    return ramp(HOURS, start - fade, start) * ramp(HOURS, start + hours + fade, start + hours)


def day_of_weather(rng: np.random.Generator, site: Site, day: date) -> list[Moment]:
    """The moments at which the camera takes a frame."""
    seconds = datetime.combine(day, time(), site.zone).timestamp() + (HOURS * 3600).round()
    elevation, azimuth = np.array([sun_position(site.latitude, site.longitude, at) for at in seconds]).T
    sunrise = HOURS[np.argmax(elevation > 0)]
    rain, cloud = _showers(rng)
    fog: Field = np.clip(
        rng.uniform(0, 0.22) + 0.05 * Waves(rng, 6)(HOURS) + 0.028 * np.minimum(rain, 4), 0, 1
    )
    if rng.random() < FOGGY_SHARE:
        fog = mix(fog, rng.uniform(0.5, 1), spell(0, sunrise + rng.uniform(0.3, 2.5), fade=1.5))
    evaporating = evaporation(np.sin(np.radians(elevation)).clip(0) * (1 - 0.85 * cloud), site.summer(day))
    dew: Field = np.zeros_like(HOURS)
    if rng.random() < DEWY_SHARE:
        # The air is saturated, and lays down about as much as the asphalt holds.
        dew = spell(sunrise - 3, 3, fade=1) * (evaporating + rng.uniform(0.15, 0.5) * HELD)
    water = water_film(rain + dew, evaporating, site.drainage, STEP_MINUTES / 60)
    bearing = (azimuth - site.heading + 180) % 360 - 180
    steps = np.stack([seconds, HOURS, elevation, bearing, cloud, rain, fog, water], axis=1)
    moments = [Moment(*step) for step in steps[:: site.minutes_between_frames // STEP_MINUTES].tolist()]
    return [moment for moment in moments if moment.elevation > LOWEST_SUN]


def _showers(rng: np.random.Generator) -> tuple[Field, Field]:
    """Rain and cloud. Many a dark cloud brings no rain, so the sky alone does not give the label away."""
    unsettled = rng.random() < UNSETTLED_SHARE
    cloud = np.clip(rng.uniform(0.1, 1) + 0.1 * unsettled + 0.2 * Waves(rng, 5)(HOURS), 0, 1)
    rain = np.zeros_like(HOURS)
    for _ in range(rng.poisson(3.6) if unsettled else 0):
        start, hours = rng.uniform(0, 24), min(rng.lognormal(-0.05, 0.65), 4.5)
        rain += spell(start, hours, fade=0.25) * rng.lognormal(0.4, 0.45)
        cloud = mix(cloud, rng.uniform(0.65, 1), spell(start, hours, fade=rng.uniform(0.3, 0.9)))
    for _ in range(rng.poisson(1.5)):
        cloud = mix(cloud, 1, spell(rng.uniform(0, 24), rng.uniform(0.3, 2.5), fade=0.6))
    return rain * np.exp(0.25 * Waves(rng, 1)(HOURS)), cloud
