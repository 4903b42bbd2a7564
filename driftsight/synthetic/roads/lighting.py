"""The light that a scene sends to the camera, under one day's sun and clouds."""

import math
from dataclasses import dataclass

import numpy as np

from driftsight.synthetic.roads.fields import Field, Waves, colour, mix, ramp
from driftsight.synthetic.roads.layout import WIDTH
from driftsight.synthetic.roads.scene import Scene
from driftsight.synthetic.roads.weather import Moment

BLUE_SKY, GREY_SKY = colour(0.55, 0.85, 1.4), colour(1.0, 1.03, 1.1)
LOW_SUN, HIGH_SUN = colour(1.3, 0.8, 0.45), colour(1.05, 1.0, 0.9)
WITHERED = colour(0.035, -0.02, 0.005)


@dataclass(frozen=True)
class View:
    radiance: Field
    # The light on a thing in the open, as a colour.
    light: Field
    # How well each pixel mirrors lamps, from 0 to 1.
    gloss: Field
    haze: Field
    fog: float

    def through_air(self, radiance: Field, metres: Field | float) -> Field:
        return mix(radiance, self.haze, 1 - np.exp(metres * -(0.0006 + 0.06 * self.fog**2.5)))


class Lighting:
    def __init__(self, rng: np.random.Generator, scene: Scene, summer: float) -> None:
        self._scene = scene
        self._reflectance = scene.reflectance + WITHERED * scene.greenery * (1 - summer)
        # Dust and salt come and go.
        self._reflectance *= 1 + rng.normal(0, 0.1) * scene.road
        self._clouds, self._shadows = Waves(rng, 70, count=5), Waves(rng, 70, count=4)
        # Some of the sky changes within minutes, and some over hours.
        self._sky_ahead = Waves(rng, 0.2), Waves(rng, 4)
        # Between frames, the wind carries a cloud's shadow far out of sight.
        self._wind = rng.uniform(500, 2000)

    def view(self, moment: Moment) -> View:
        scene = self._scene
        height = max(math.sin(math.radians(moment.elevation)), 0)
        daylight = (0.06 + 0.3 * height) * math.exp(0.7 * min(moment.elevation, 0))
        sky_light = daylight * mix(BLUE_SKY, GREY_SKY, 0.5 + 0.5 * moment.cloud)
        clearness = min(4 * (1 - moment.cloud), 1) * (1 - moment.fog) ** 2 * min(8 * height, 1)
        sun = clearness * mix(LOW_SUN, HIGH_SUN, min(2.5 * height, 1))
        sunlit = self._sunlit(moment)

        depth = moment.water * scene.pooling
        soaked = depth / (depth + 0.16) * (0.1 + (scene.soaking - 0.1) * scene.road)
        gloss = ramp(depth, 0.12, 0.65) * scene.road
        facing = max(height, 0.3 - 0.2 * math.cos(math.radians(moment.bearing)))
        direct = mix(sunlit * height, facing * (1 - moment.cloud), scene.standing)
        radiance = self._reflectance * (1 - soaked) * (sky_light + 0.8 * sun * direct)
        # A bright gap in the clouds ahead makes any road shine, and a dark bank dulls a wet one.
        sky_ahead = math.exp(
            sum(0.25 * float(waves(np.array(moment.hours, float))) for waves in self._sky_ahead)
        )
        radiance += sky_light * sky_ahead * (scene.mirror * (scene.polish + 0.33 * gloss))
        if abs(moment.bearing) < 70 and clearness > 0:
            radiance += sun * self._glare(moment, sunlit, gloss)

        cover = ramp(self._clouds(scene.columns + 90 * moment.hours, 4 * scene.rows), -2.5, 2.5)
        clouds = GREY_SKY * sky_ahead**0.5 * (1.2 - 0.7 * moment.cloud * cover)
        sky = daylight * mix(BLUE_SKY, clouds, np.clip(3 * (cover + 1.4 * moment.cloud - 1.1), 0, 1))
        light = sky_light + 0.8 * sun * facing * float(sunlit.mean())
        view = View(mix(radiance, sky, scene.sky), light, gloss, 0.8 * sky_light, moment.fog)
        view.radiance[:] = view.through_air(view.radiance, scene.ahead)
        return view

    def _sunlit(self, moment: Moment) -> Field:
        scene = self._scene
        pattern = self._shadows(scene.across + self._wind * moment.hours, scene.ahead) * scene.nearness
        edge = 4 * (moment.cloud - 0.55)
        shadow = scene.roadside.shadow(scene.across, scene.ahead, moment.elevation, moment.bearing)
        return ramp(pattern, edge - 0.25, edge + 0.25) * (1 - shadow)

    def _glare(self, moment: Moment, sunlit: Field, gloss: Field) -> Field:
        """A sun ahead shines off the road, dry or wet, and veils the lens."""
        scene = self._scene
        degrees_per_pixel = math.degrees(1 / scene.layout.focal_length)
        aside = (scene.columns - WIDTH / 2) * degrees_per_pixel - moment.bearing
        below = (scene.rows - scene.layout.horizon) * degrees_per_pixel
        sheen = np.exp(-((aside / (20 - 10 * gloss)) ** 2) - ((below - moment.elevation) / 24) ** 2)
        flare = 1 / (1 + (aside**2 + (below + moment.elevation) ** 2) / 40)
        return sheen * sunlit * scene.road * (0.1 + 0.25 * gloss) + 0.3 * float(sunlit.mean()) * flare
