"""Cars and lorries, with their lamps, and what a wet road makes of those."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from driftsight.synthetic.roads.fields import Field, colour
from driftsight.synthetic.roads.layout import LANE, Layout
from driftsight.synthetic.roads.lighting import View

PAINTS = [
    *(colour(grey, grey, grey) for grey in (0.02, 0.05, 0.15, 0.3, 0.55, 0.65)),
    colour(0.35, 0.03, 0.03),
    colour(0.03, 0.08, 0.28),
    colour(0.5, 0.38, 0.06),
]
HEADLAMP, TAIL_LAMP = colour(0.9, 0.85, 0.7), colour(0.45, 0.02, 0.01)
GLASS, UNDERNEATH = colour(0.02, 0.03, 0.04), colour(0.025, 0.025, 0.025)
# Width, height and length in metres.
CAR, LORRY = (1.8, 1.4, 4.2), (2.5, 3.8, 12.0)


@dataclass(frozen=True)
class Vehicle:
    across: float
    ahead: float
    size: tuple[float, float, float]
    paint: Field
    lamps_on: bool

    @classmethod
    def random(cls, rng: np.random.Generator, layout: Layout, lorry: bool, farthest: float) -> Self:
        across = (int(rng.integers(layout.lanes)) + 0.5 - layout.lanes / 2) * LANE + rng.normal(0, 0.2)
        paint = PAINTS[rng.integers(len(PAINTS))]
        return cls(across, rng.uniform(7, farthest), LORRY if lorry else CAR, paint, rng.random() < 0.5)

    def draw(self, view: View, layout: Layout) -> None:
        width, height, length = self.size
        half = width / 2
        body, end, glass, shadow = (
            view.through_air(paint * view.light, self.ahead)
            for paint in (self.paint, 0.6 * self.paint, GLASS, UNDERNEATH)
        )

        def part(left: float, right: float, low: float, high: float, back: float = 0) -> tuple[slice, ...]:
            column, row, scale = layout.project(self.across, self.ahead + back)
            edges = (row - high * scale, row - low * scale, column + left * scale, column + right * scale)
            top, bottom, first, last = (max(round(edge), 0) for edge in edges)
            return np.s_[:, top:bottom, first:last]

        radiance = view.radiance
        radiance[part(-half - 0.1, half + 0.1, -0.15, 0.4)] = shadow
        # Cross-sections, from the far end on, make the roof and the side.
        for back in np.linspace(length, 0, 2 + int(70 * length / self.ahead)).tolist():
            radiance[part(-half, half, 0.3, height, back)] = body if back else end
        oncoming = self.across < 0
        if oncoming or self.size == CAR:
            radiance[part(0.15 - half, half - 0.15, 0.55 * height, 0.55 * height + 0.55)] = glass
        if self.lamps_on:
            lamp = HEADLAMP if oncoming else TAIL_LAMP
            for left in (0.1 - half, half - 0.45):
                radiance[part(left, left + 0.35, 0.5, 0.75)] = view.through_air(0.5 * lamp, self.ahead)
                streak = part(left, left + 0.35, -2.2, -0.15)
                gloss = view.gloss[streak[1:]]
                radiance[streak] += lamp * gloss * np.linspace(0.1, 0, len(gloss))[:, None]


class Traffic:
    """One day's vehicles. Now and then a lorry stands in view for hours."""

    def __init__(self, rng: np.random.Generator, layout: Layout) -> None:
        self._rng, self._layout = rng, layout
        self._busy = rng.uniform(0.4, 1.3) * layout.lanes
        self._stopped = Vehicle.random(rng, layout, lorry=True, farthest=25)
        self._stops_at = rng.uniform(6, 18)
        self._leaves_at = self._stops_at + (rng.uniform(1, 4) if rng.random() < 0.12 else 0)

    def draw(self, view: View, hours: float) -> None:
        rng, layout = self._rng, self._layout
        vehicles = [
            Vehicle.random(rng, layout, rng.random() < 0.15, 110) for _ in range(rng.poisson(self._busy))
        ]
        if rng.random() < 0.07:
            vehicles.append(Vehicle.random(rng, layout, lorry=True, farthest=14))
        if self._stops_at <= hours < self._leaves_at:
            vehicles.append(self._stopped)
        for vehicle in sorted(vehicles, key=lambda vehicle: -vehicle.ahead):
            vehicle.draw(view, layout)
