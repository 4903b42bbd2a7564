"""The page's three files. Its look and its way of building elements are the console's."""

from importlib.resources import files

from driftsight.models.explain.workbench.guard import POLICY
from driftsight.reports.page import document, tag

_OWN = "models/explain/workbench/assets"
_STYLES = ("reports/style.css", "reports/console/assets/console.css", f"{_OWN}/workbench.css")
_SCRIPTS = (
    "reports/console/assets/dom.js",
    *(f"{_OWN}/{name}.js" for name in ("state", "zoom", "suggestions", "gallery", "comparison", "app")),
)


def page() -> bytes:
    head = [tag("link", rel="icon", href="data:,"), tag("link", rel="stylesheet", href="workbench.css")]
    body = [tag("noscript", "This page needs JavaScript."), tag("script", src="workbench.js")]
    return document("driftsight workbench", POLICY, head, body)


def style() -> bytes:
    return _joined(_STYLES)


def script() -> bytes:
    return _joined(_SCRIPTS)


def _joined(names: tuple[str, ...]) -> bytes:
    return b"\n".join(files("driftsight").joinpath(name).read_bytes() for name in names)
