"""Violin plots: how a measure is distributed in each of several groups."""

from collections.abc import Mapping, Sequence
from xml.etree.ElementTree import Element

import numpy as np

from driftsight.detectors.arrays import Floats
from driftsight.reports.axes import ACROSS, UP, Axis, line, series, svg, text, y_axis

OUTLINE_POINTS = 24
# In pixels. It also gives a shape to values that are all the same.
LEAST_BANDWIDTH = 0.5
FILLED_WIDTH = 0.84


def violin_plot(
    samples: Mapping[str, Sequence[Floats] | Floats],
    groups: Sequence[str],
    x_title: str,
    y: Axis,
    marks: Sequence[float] = (),
) -> Element:
    """Each series has one sample per group, and a line through their medians. Its mark is a dashed level."""
    step = (ACROSS[1] - ACROSS[0]) / len(groups)
    centres = ACROSS[0] + step * (np.arange(len(groups)) + 0.5)
    parts = [*y_axis(y), text(x_title, sum(ACROSS) / 2, UP[0] + 34)]
    parts += [text(group, x, UP[0] + 16) for group, x in zip(groups, centres, strict=True)]
    for at, level in reversed(list(enumerate(y.place(marks, UP)))):
        parts.append(line(ACROSS, [level, level], f"thin dashed {series(at)}"))
    for at, (name, of_series) in reversed(list(enumerate(samples.items()))):
        placed = [y.place(sample, UP) for sample in of_series]
        parts.append(line(centres, [float(np.median(each)) for each in placed], f"thin {series(at)}", name))
        for centre, sample in zip(centres, placed, strict=True):
            levels, widths = outline(sample)
            sides = np.concatenate([widths, -widths[::-1], widths[:1]]) * step * FILLED_WIDTH / 2
            around = np.concatenate([levels, levels[::-1], levels[:1]])
            parts.append(line(centre + sides, around, f"violin {series(at)}", name))
    return svg(parts, f"{y.title} by {x_title}")


def outline(sample: Floats) -> tuple[Floats, Floats]:
    """Levels over the sample's range, and its density at each, scaled to 1. The bandwidth is Scott's."""
    bandwidth = max(float(sample.std()) * len(sample) ** -0.2, LEAST_BANDWIDTH)
    levels = np.linspace(sample.min(), sample.max(), OUTLINE_POINTS)
    density = np.exp(-np.square((levels[:, None] - sample) / bandwidth) / 2).sum(axis=1)
    return levels, density / density.max()
