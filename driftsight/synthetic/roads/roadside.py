"""The trees and buildings that line a road, which cast shadows on it and are mirrored in it."""

from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageDraw

from driftsight.synthetic.roads.fields import Field
from driftsight.synthetic.roads.layout import FARTHEST, HEIGHT, WIDTH, Layout

SAMPLES_PER_METRE = 4
WALLS = [(150, 140, 125), (125, 70, 55), (175, 170, 160), (90, 95, 105), (160, 130, 85)]


@dataclass(frozen=True)
class Roadside:
    # RGBA, as reflectance.
    picture: Image.Image
    # Where the ground mirrors one of them, and not the sky.
    mirrored: Image.Image
    # Metres from the road's middle to both rows, and the height along the left row and the right one.
    distance: float
    skylines: Field

    def shadow(self, across: Field, ahead: Field, elevation: float, bearing: float) -> Field:
        """1 where the line from the ground to the sun passes below the skyline."""
        sideways, forwards = float(np.sin(np.radians(bearing))), float(np.cos(np.radians(bearing)))
        right = sideways > 0
        reach = (self.distance - (across if right else -across)) / max(abs(sideways), 0.05)
        crossing = ((ahead + reach * forwards) * SAMPLES_PER_METRE).astype(np.int32)
        skyline = self.skylines[int(right)].take(crossing % self.skylines.shape[1])
        above = skyline - reach * float(np.tan(np.radians(elevation)))
        return np.clip(above, 0, 1) * (reach > 0)  # type: ignore[no-any-return]


def plant_roadside(rng: np.random.Generator, layout: Layout, detail: int) -> Roadside:
    size = (WIDTH * detail, HEIGHT * detail)
    picture, mirrored = Image.new("RGBA", size), Image.new("L", size)
    upright, upside_down = ImageDraw.Draw(picture), ImageDraw.Draw(mirrored)
    distance, built_up = layout.half_width + rng.uniform(3.5, 7), rng.choice([0, 0.1, 0.7])
    skylines = np.zeros((2, FARTHEST * SAMPLES_PER_METRE), np.float32)
    along = np.arange(skylines.shape[1]) / SAMPLES_PER_METRE
    densities = rng.uniform(0.05, 0.8, 2)
    for ahead in np.arange(200, 8, -3.5).tolist():
        side = int(rng.integers(2))
        if rng.random() > densities[side]:
            continue
        radius, height = rng.uniform(1.8, 3.2), rng.uniform(4, 11)
        foot = layout.project((2 * side - 1) * distance, ahead)
        column, row, scale = (value * detail for value in foot)
        left, right, top = column - radius * scale, column + radius * scale, row - height * scale
        outline = np.clip(1 - ((along - ahead) / radius) ** 2, 0, 1)
        if rng.random() < built_up:
            _building(upright, rng, (left, top, right, row), scale)
            outline = np.sign(outline)
        else:
            _tree(upright, rng, (left, top, right, row), scale)
        skylines[side] = np.maximum(skylines[side], height * outline**0.3)
        upside_down.rounded_rectangle((left, row, right, row + height * scale), scale, fill=255)
    return Roadside(picture, mirrored, distance, skylines)


Box = tuple[float, float, float, float]


def _building(draw: ImageDraw.ImageDraw, rng: np.random.Generator, box: Box, scale: float) -> None:
    left, top, right, bottom = box
    draw.rectangle(box, fill=tuple(int(part * 0.7) for part in WALLS[rng.integers(len(WALLS))]))
    draw.rectangle((left, top, right, top + 0.5 * scale), fill=(40, 28, 25))
    for y in np.arange(top + 1.2 * scale, bottom - 2 * scale, 2.6 * scale):
        for x in np.arange(left + 0.6 * scale, right - scale, 1.6 * scale):
            draw.rectangle((x, y, x + 0.8 * scale, y + 1.2 * scale), fill=(14, 17, 22))


def _tree(draw: ImageDraw.ImageDraw, rng: np.random.Generator, box: Box, scale: float) -> None:
    left, top, right, bottom = box
    middle, radius, height = (left + right) / 2, (right - left) / 2, bottom - top
    draw.rectangle((middle - 0.2 * scale, top + height / 2, middle + 0.2 * scale, bottom), fill=(16, 12, 9))
    leaves = rng.uniform((12, 24, 6), (28, 38, 14))
    for angle, out, light in rng.uniform((0, 0, 0.5), (2 * np.pi, 1, 1.3), (70, 3)):
        x = middle + 0.85 * radius * out**0.5 * np.cos(angle)
        y = top + height * (0.42 + 0.36 * out**0.5 * np.sin(angle))
        clump = 0.55 * scale
        draw.ellipse((x - clump, y - clump, x + clump, y + clump), fill=tuple((leaves * light).astype(int)))
