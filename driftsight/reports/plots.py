"""Plots as inline SVG. Their colours and type come from the page's style sheet."""

from collections.abc import Mapping, Sequence
from xml.etree.ElementTree import Element

import numpy as np

from driftsight.detectors.arrays import Floats
from driftsight.reports.page import tag

COLOURS = 6
WIDTH, HEIGHT = 320, 260
LEFT, RIGHT, TOP, BOTTOM = 46, 12, 8, 40
LABEL_WIDTH, ROW_HEIGHT = 190, 22
TICKS = 5
MOST_POINTS = 400

Range = tuple[float, float]


def legend(names: Sequence[str]) -> Element:
    """For plots whose lines come in this order."""
    samples = (
        tag("svg", _line([0, 26], [5, 5], _series(at)), viewBox="0 0 26 10") for at in range(len(names))
    )
    return tag("ul", *(tag("li", *entry) for entry in zip(samples, names, strict=True)), class_="legend")


def line_plot(
    lines: Mapping[str, tuple[Floats, Floats]], x_title: str, y_title: str, x_range: Range, y_range: Range
) -> Element:
    across, up = (LEFT, WIDTH - RIGHT), (HEIGHT - BOTTOM, TOP)
    parts = _x_axis(x_title, x_range, across, HEIGHT - BOTTOM)
    for value, y in zip(np.linspace(*y_range, TICKS), np.linspace(*up, TICKS), strict=True):
        parts += [_line(across, [y, y], "grid"), _text(f"{value:.3g}", LEFT - 6, y + 4, "end")]
    parts.append(
        tag("text", y_title, transform=f"translate(12 {sum(up) / 2}) rotate(-90)", text_anchor="middle")
    )
    for at, (name, (xs, ys)) in reversed(list(enumerate(lines.items()))):
        kept = np.unique(np.linspace(0, len(xs) - 1, MOST_POINTS).round().astype(int))
        line = _line(np.interp(xs[kept], x_range, across), np.interp(ys[kept], y_range, up), _series(at))
        line.append(tag("title", name))
        parts.append(line)
    return _svg(parts, WIDTH, HEIGHT, f"{y_title} against {x_title}")


def interval_plot(rows: Mapping[str, Sequence[float]], title: str, x_range: Range) -> Element:
    """Each row is a value and the ends of its interval."""
    across, bottom = (LABEL_WIDTH, 2 * WIDTH - RIGHT), TOP + ROW_HEIGHT * len(rows)
    parts = _x_axis(title, x_range, across, bottom)
    for at, (name, numbers) in enumerate(rows.items()):
        (value, *ends), y = np.interp(numbers, x_range, across), TOP + ROW_HEIGHT * (at + 0.5)
        dot = tag("circle", cx=value, cy=y, r=4)
        parts += [_text(name, LABEL_WIDTH - 10, y + 4, "end"), _line(ends, [y, y], _series(0)), dot]
    return _svg(parts, 2 * WIDTH, bottom + BOTTOM, title)


def _x_axis(title: str, values: Range, across: Range, bottom: float) -> list[Element]:
    parts = [_text(title, sum(across) / 2, bottom + 34)]
    for value, x in zip(np.linspace(*values, TICKS), np.linspace(*across, TICKS), strict=True):
        parts += [_line([x, x], [TOP, bottom], "grid"), _text(f"{value:.3g}", x, bottom + 16)]
    return parts


def _series(index: int) -> str:
    return f"series colour{index % COLOURS}" + " dashed" * (index // COLOURS % 2)


def _line(xs: Sequence[float] | Floats, ys: Sequence[float] | Floats, classes: str) -> Element:
    return tag(
        "polyline", points=" ".join(f"{x:.1f},{y:.1f}" for x, y in zip(xs, ys, strict=True)), class_=classes
    )


def _text(words: str, x: float, y: float, anchor: str = "middle") -> Element:
    return tag("text", words, x=x, y=y, text_anchor=anchor)


def _svg(parts: list[Element], width: float, height: float, label: str) -> Element:
    return tag(
        "svg",
        *parts,
        viewBox=f"0 0 {width} {height}",
        width=width,
        role="img",
        aria_label=label,
        class_="plot",
    )
