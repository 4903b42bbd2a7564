"""The layers of a site that no weather changes, which are worked out once."""

import numpy as np
from PIL import Image
from scipy.ndimage import gaussian_filter

from driftsight.synthetic.roads.fields import Field, Waves, colour, mix, ramp
from driftsight.synthetic.roads.layout import FARTHEST, HEIGHT, LANE, WIDTH, Layout, pixel_centres
from driftsight.synthetic.roads.roadside import plant_roadside

# Layers are drawn this many times finer than the frame, for smooth edges.
DETAIL = 3
GRASS, STRAW, PAINT = colour(0.07, 0.13, 0.035), colour(0.19, 0.16, 0.08), colour(0.6, 0.6, 0.56)


class Scene:
    def __init__(self, rng: np.random.Generator) -> None:
        self.layout = layout = Layout.random(rng)
        self.roadside = plant_roadside(rng, layout, DETAIL)
        self.columns, self.rows = pixel_centres()
        self.across, self.ahead = layout.ground(self.columns, self.rows)

        columns, rows = pixel_centres(DETAIL)
        across, ahead = layout.ground(columns, rows)
        objects = _layers(self.roadside.picture)
        hills = layout.horizon - rng.uniform(0, 4) * (1.5 + Waves(rng, 110)(columns))
        road = ramp(abs(across), layout.half_width + 0.1, layout.half_width) * (ahead < ahead.max())
        tracks = np.exp(-(((abs((across + layout.lanes * LANE / 2) % LANE - LANE / 2) - 0.85) / 0.35) ** 2))
        nearness = ramp(ahead, FARTHEST, 80)
        fields = Waves(rng, 25)(across, ahead / 2) * nearness + rng.uniform(-2, 2)
        land = mix(GRASS, STRAW, ramp(fields, -2, 2)) * (
            1 + 0.12 * Waves(rng, 2)(across, ahead / 2) * nearness
        )
        paved = mix(
            _asphalt(rng, layout, across, ahead, tracks), PAINT, _markings(rng, layout, across, ahead)
        )

        self.reflectance = _shrink(mix(mix(land, paved, road), objects[:3], objects[3]))
        # Patterns fade towards the horizon, where they would be finer than a pixel.
        self.nearness = _shrink(nearness)
        self.standing = _shrink(objects[3])
        self.road = _shrink(road * (1 - objects[3]))
        self.sky = _shrink((rows < np.minimum(hills, layout.horizon)) * (1 - objects[3]))
        self.greenery = ramp(self.reflectance[1] - self.reflectance[0], 0, 0.04)
        # The local depth of water over the mean depth: tyres clear their tracks, and hollows keep puddles.
        puddles = ramp(Waves(rng, 4)(across, ahead / 2.5) + abs(across) / layout.half_width, 1.5, 2.3)
        uneven = np.exp(0.25 * Waves(rng, 3)(across, ahead / 4))
        self.pooling = _shrink(uneven * (1 - rng.uniform(0.3, 0.6) * tracks) + 1.5 * puddles)
        # A road mirrors more at a grazing angle, and smears what it mirrors along the line of sight.
        open_sky = 1 - 0.85 * gaussian_filter(_shrink(_layers(self.roadside.mirrored)[0]), (4, 1))
        grazing = (1 - layout.height / np.hypot(layout.height, self.ahead)) ** 5
        self.mirror = self.road * open_sky * (0.03 + 0.97 * grazing)
        # The share of its brightness that soaked asphalt loses, and the gloss that tyres gave it when dry.
        self.soaking = rng.uniform(0.55, 0.72)
        self.polish = _shrink(rng.uniform(0.02, 0.08) * (uneven + tracks))


def _asphalt(rng: np.random.Generator, layout: Layout, across: Field, ahead: Field, tracks: Field) -> Field:
    """From black and new to pale and worn, with stains and repairs that look wet."""
    shade = rng.uniform(0.08, 0.19) * (1 + rng.uniform(-0.15, 0.12) * tracks)
    shade *= 1 + 0.06 * Waves(rng, 4)(across, ahead / 4) + 0.04 * Waves(rng, 0.5)(across, ahead / 2)
    for _ in range(rng.integers(4)):
        lane = (rng.integers(layout.lanes) + 0.5 - layout.lanes / 2) * LANE
        repaired = (abs(across - lane) < LANE / 2) & (
            abs(ahead - rng.uniform(12, 50)) < rng.lognormal(1.3, 0.9)
        )
        shade[repaired] *= rng.uniform(0.6, 0.9)
    warmth = rng.uniform(-0.05, 0.08)
    return shade * colour(1 + warmth, 1, 1 - warmth)


def _markings(rng: np.random.Generator, layout: Layout, across: Field, ahead: Field) -> Field:
    edge = layout.lanes * LANE / 2
    lines = (abs((across + edge + LANE / 2) % LANE - LANE / 2) < 0.08).astype(np.float32)
    period = rng.uniform(6, 12)
    painted = (abs(across) > edge - 1) | (ahead % period < 0.4 * period)
    return lines * painted * rng.uniform(0.4, 1)


def _layers(image: Image.Image) -> Field:
    return np.atleast_3d(np.asarray(image, np.float32)).transpose(2, 0, 1) / 255


def _shrink(fine: Field) -> Field:
    blocks = fine.reshape(*fine.shape[:-2], HEIGHT, DETAIL, WIDTH, DETAIL)
    return np.ascontiguousarray(blocks.mean(axis=(-3, -1)), np.float32)
