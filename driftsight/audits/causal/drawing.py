"""The graph as SVG: measured variables are filled, hidden ones empty, and selections have a double line."""

from itertools import pairwise
from unicodedata import east_asian_width
from xml.etree.ElementTree import Element

from driftsight.audits.causal.graph import Graph, Kind
from driftsight.audits.causal.layout import lay_out
from driftsight.reports.page import tag

_HEIGHT, _ROW, _MARGIN, _HEAD = 32, 88, 8, 8
_Arrow = tuple[str, str]


def draw(graph: Graph, confounders: set[str], doubted: set[_Arrow]) -> Element:
    """`doubted` arrows are dashed."""
    roles = {graph.input: "input", graph.target: "target"}
    labels = {name: f"{name} ({roles[name]})" if name in roles else name for name in graph.variables}
    widths = {name: _width(label) for name, label in labels.items()}
    places, routes = lay_out(graph.arrows, widths)

    def port(name: str, arrow: _Arrow, end: int) -> float:
        """Arrows meet a variable side by side, in the order in which they come."""
        meeting = sorted(
            (each for each in routes if each[end] == name), key=lambda each: routes[each][-2 if end else 1]
        )
        step = min(14, (widths[name] - _HEIGHT + 8) / len(meeting))
        return places[name][0] + step * (meeting.index(arrow) - (len(meeting) - 1) / 2)

    parts = []
    for arrow, route in routes.items():
        across = [port(arrow[0], arrow, 0), *(x for x, _ in route[1:-1]), port(arrow[1], arrow, 1)]
        parts.append(_arrow(arrow, across, route[0][1], arrow in doubted))
    for name, (x, row) in places.items():
        colour = "colour1" if name in roles else "colour0" if name in confounders else "colour5"
        label = tag("text", labels[name], x=x, y=row * _ROW + 4.5, text_anchor="middle")
        parts.append(
            tag("g", *_shape(graph.variables[name].kind, x, row * _ROW, widths[name]), label, class_=colour)
        )
    edges = [x + side * widths[name] / 2 for name, (x, _) in places.items() for side in (-1, 1)]
    edges += [x for route in routes.values() for x, _ in route]
    width = max(edges) - min(edges) + 2 * _MARGIN
    height = max(row for _, row in places.values()) * _ROW + _HEIGHT + 2 * _MARGIN
    box = f"{min(edges) - _MARGIN:.0f} {-_HEIGHT / 2 - _MARGIN:.0f} {width:.0f} {height}"
    described = "; ".join(f"{cause} causes {effect}" for cause, effect in routes)
    picture = tag("svg", *parts, viewBox=box, width=width, class_="graph", role="img", aria_label=described)
    return tag("div", tag("div", picture, class_="scrolls"), _legend(bool(doubted)))


def _width(label: str) -> float:
    return 30 + sum(
        14 if east_asian_width(c) in "WF" or c in "MWmw" else 10 if c.isupper() else 7.6 for c in label
    )


def _shape(kind: Kind, x: float, y: float, width: float) -> list[Element]:
    return [
        tag(
            "rect",
            x=x - width / 2 + inset,
            y=y - _HEIGHT / 2 + inset,
            width=width - 2 * inset,
            height=_HEIGHT - 2 * inset,
            rx=2 if kind == "domain" else _HEIGHT / 2 - inset,
            class_=kind,
        )
        for inset in ((0, 4) if kind == "selection" else (0,))
    ]


def _arrow(arrow: _Arrow, across: list[float], first_row: int, doubted: bool) -> Element:
    """Curves only between rows, so that it never passes behind a variable."""
    line = f"M{across[0]:.1f} {first_row * _ROW + _HEIGHT / 2}"
    for row, (start, end) in enumerate(pairwise(across), start=first_row):
        top, bottom = row * _ROW + _HEIGHT / 2, (row + 1) * _ROW - _HEIGHT / 2 - _HEAD
        middle = (top + bottom) / 2
        line += f"V{top}C{start:.1f} {middle} {end:.1f} {middle} {end:.1f} {bottom}"
    head = f"M{across[-1] - 4:.1f} {bottom}h8l-4 {_HEAD - 1}z"
    stroke = tag("path", d=line, class_="series dashed" if doubted else "series")
    return tag("g", tag("title", " -> ".join(arrow)), stroke, tag("path", d=head), class_="arrow")


def _legend(doubts: bool) -> Element:
    entries: list[tuple[str, Kind, str]] = [
        ("observed", "observed", "colour5"),
        ("hidden", "hidden", "colour5"),
        ("selection", "selection", "colour5"),
        ("domain", "domain", "colour5"),
        ("input or target", "observed", "colour1"),
        ("confounder", "observed", "colour0"),
    ]
    items = [
        tag(
            "li", tag("svg", *_shape(kind, 0, 0, 48), viewBox="-26 -18 52 36", class_=f"graph {colour}"), text
        )
        for text, kind, colour in entries
    ]
    return tag("ul", *items, *[tag("li", "dashed: weak or not seen in the table")] * doubts, class_="legend")
