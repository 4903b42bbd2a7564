"""Builds pages from elements and never from strings of markup, so that users' text stays text."""

from collections.abc import Iterable, Mapping, Sequence
from importlib.resources import files
from pathlib import Path
from xml.etree.ElementTree import Element, tostring

from driftsight.files import atomic_write

Child = Element | str
_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:"


def tag(name: str, /, *children: Child, **attributes: str | float) -> Element:
    """In the names of attributes, `class_` is class and `text_anchor` is text-anchor."""
    element = Element(name)
    for key, value in attributes.items():
        element.set(key.rstrip("_").replace("_", "-"), value if isinstance(value, str) else f"{value:.5g}")
    for child in children:
        if isinstance(child, Element):
            element.append(child)
        elif len(element):
            element[-1].tail = (element[-1].tail or "") + child
        else:
            element.text = (element.text or "") + child
    return element


def section(title: str, note: str, *content: Element) -> Element:
    return tag("section", tag("h2", title), tag("p", note, class_="note"), *content)


def facts(values: Mapping[str, str]) -> Element:
    return tag(
        "dl", *(part for name, value in values.items() for part in (tag("dt", name), tag("dd", value)))
    )


def table(headers: Sequence[str], rows: Iterable[Sequence[Child]]) -> Element:
    """Each row starts with its name, and the other columns are set as numbers."""
    head = tag("tr", *(tag("th", header, scope="col") for header in headers))
    body = (tag("tr", tag("th", row[0], scope="row"), *(tag("td", cell) for cell in row[1:])) for row in rows)
    return tag("div", tag("table", tag("thead", head), tag("tbody", *body)), class_="scrolls")


def figures(captioned: Iterable[tuple[str, Element]]) -> Element:
    return tag(
        "div", *(tag("figure", tag("figcaption", text), plot) for text, plot in captioned), class_="figures"
    )


def write_page(path: Path, title: str, *content: Element) -> None:
    style = tag("style", files(__package__).joinpath("style.css").read_text(encoding="utf-8"))
    body = [tag("p", "driftsight", class_="brand"), tag("h1", title), *content]
    with atomic_write(path) as file:
        file.write(document(title, _POLICY, [style], body))


def document(title: str, policy: str, head: Iterable[Element], body: Iterable[Element]) -> bytes:
    start = (
        tag("meta", charset="utf-8"),
        # By this, `check_report` knows a page that it may replace.
        tag("meta", name="generator", content="driftsight"),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("meta", http_equiv="Content-Security-Policy", content=policy),
        tag("title", title),
    )
    page = tag("html", tag("head", *start, *head), tag("body", *body), lang="en")
    markup = tostring(page, encoding="unicode", method="html")
    # A file's name may hold bytes that are no text.
    return f"<!doctype html>\n{markup}\n".encode(errors="backslashreplace")
