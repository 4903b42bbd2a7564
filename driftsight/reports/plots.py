"""Plots as inline SVG. Their colours and type come from the page's style sheet."""

from collections.abc import Mapping, Sequence
from xml.etree.ElementTree import Element

import numpy as np

from driftsight.detectors.arrays import Floats
from driftsight.reports.axes import (
    ACROSS,
    BOTTOM,
    RIGHT,
    TOP,
    UP,
    WIDTH,
    Axis,
    line,
    series,
    svg,
    text,
    x_axis,
    y_axis,
)
from driftsight.reports.page import tag

LABEL_WIDTH, ROW_HEIGHT = 190, 22
MOST_POINTS = 400

Points = Mapping[str, tuple[Floats, Floats]]


def legend(names: Sequence[str]) -> Element:
    """For plots whose series come in this order."""
    samples = (tag("svg", line([0, 26], [5, 5], series(at)), viewBox="0 0 26 10") for at in range(len(names)))
    return tag("ul", *(tag("li", *entry) for entry in zip(samples, names, strict=True)), class_="legend")


def line_plot(lines: Points, x: Axis, y: Axis) -> Element:
    parts = x_axis(x) + y_axis(y)
    for at, (name, (xs, ys)) in reversed(list(enumerate(lines.items()))):
        kept = np.unique(np.linspace(0, len(xs) - 1, MOST_POINTS).round().astype(int))
        parts.append(line(x.place(xs[kept], ACROSS), y.place(ys[kept], UP), series(at), name))
    return svg(parts, f"{y.title} against {x.title}")


def scatter_plot(clouds: Points, x: Axis, y: Axis) -> Element:
    parts = x_axis(x) + y_axis(y)
    for at, (name, (xs, ys)) in reversed(list(enumerate(clouds.items()))):
        # A stroke of no length shows as a dot, in a fifth of a circle's bytes.
        places = zip(x.place(xs, ACROSS), y.place(ys, UP), strict=True)
        dots = "".join(dict.fromkeys(f"M{across:.1f} {up:.1f}h0" for across, up in places))
        parts.append(tag("path", tag("title", name), d=dots, class_=f"dots {series(at)}"))
    return svg(parts, f"{y.title} against {x.title}")


def interval_plot(rows: Mapping[str, Sequence[float]], x: Axis) -> Element:
    """Each row is a value and the ends of its interval."""
    across, bottom = (LABEL_WIDTH, 2 * WIDTH - RIGHT), TOP + ROW_HEIGHT * len(rows)
    parts = x_axis(x, across, bottom)
    for at, (name, numbers) in enumerate(rows.items()):
        (value, *ends), y = x.place(numbers, across), TOP + ROW_HEIGHT * (at + 0.5)
        dot = tag("circle", cx=value, cy=y, r=4)
        parts += [text(name, LABEL_WIDTH - 10, y + 4, "end"), line(ends, [y, y], series(0)), dot]
    return svg(parts, x.title, 2 * WIDTH, bottom + BOTTOM)
