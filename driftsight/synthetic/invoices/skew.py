"""How a sheet lies on the scanner's glass: a little turned and shifted. Points are complex numbers."""

import cmath
import math
from collections.abc import Iterable
from dataclasses import dataclass
from random import Random
from typing import Self

from PIL import Image

from driftsight.synthetic.invoices.lettering import Box
from driftsight.synthetic.invoices.sketch import PAGE, WHITE

# The spread of the angle in degrees, and the largest shift in pixels.
SKEW = 0.5
SHIFT = 4
_CENTRE = complex(*PAGE) / 2


@dataclass(frozen=True)
class Skew:
    rotation: complex
    shift: complex

    @classmethod
    def draw(cls, extra_degrees: float, rng: Random) -> Self:
        degrees = extra_degrees + max(-3 * SKEW, min(3 * SKEW, rng.gauss(0, SKEW)))
        shift = complex(rng.uniform(-SHIFT, SHIFT), rng.uniform(-SHIFT, SHIFT))
        return cls(cmath.rect(1, -math.radians(degrees)), shift)

    def labels(self, labels: Image.Image) -> Image.Image:
        return labels.transform(PAGE, Image.Transform.AFFINE, self._way_back(0, 0))

    def sheet(self, sheet: Image.Image, inked: Iterable[Box]) -> Image.Image:
        """Interpolating is the costliest step of a page, so the white outside `inked` is spared it."""
        scan = Image.new("RGB", PAGE, WHITE)
        for left, top, right, bottom in map(self._destination, inked):
            size, way_back = (right - left, bottom - top), self._way_back(left, top)
            piece = sheet.transform(
                size, Image.Transform.AFFINE, way_back, Image.Resampling.BILINEAR, fillcolor=WHITE
            )
            scan.paste(piece, (left, top))
        return scan

    def _destination(self, box: Box) -> Box:
        corners = [complex(x, y) - _CENTRE for x in box[::2] for y in box[1::2]]
        moved = [corner * self.rotation + _CENTRE + self.shift for corner in corners]
        xs, ys = [round(point.real) for point in moved], [round(point.imag) for point in moved]
        return min(xs) - 1, min(ys) - 1, max(xs) + 1, max(ys) + 1

    def _way_back(self, left: int, top: int) -> tuple[float, ...]:
        """Pillow's matrix from a piece of the scan, with its corner here, to the sheet."""
        back = self.rotation.conjugate()
        origin = (complex(left, top) - _CENTRE - self.shift) * back + _CENTRE
        return back.real, -back.imag, origin.real, back.imag, back.real, origin.imag
