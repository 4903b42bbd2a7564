"""The console's one file. With nothing to fetch but data, it works from a disk and under any path."""

import base64
import hashlib
import json
from dataclasses import asdict
from functools import cache
from importlib.resources import files

from driftsight.reports.console.view import Detail, Overview
from driftsight.reports.page import document, tag

_STYLES = ("style.css", "console/uplot-1.6.32/uPlot.min.css", "console/assets/console.css")
_SCRIPTS = (
    "console/uplot-1.6.32/uPlot.iife.min.js",
    *(f"console/assets/{name}.js" for name in ("dom", "words", "summary", "list", "charts", "detail", "app")),
)


def live_page() -> tuple[bytes, str]:
    """With the policy for its header, which alone can forbid framing."""
    policy = _policy() + "; connect-src 'self'"
    return _page(policy), policy + "; frame-ancestors 'none'"


def report_page(overview: Overview, details: list[Detail]) -> bytes:
    data = json.dumps({"overview": overview, "details": details}, default=asdict, separators=(",", ":"))
    # No text can then end the script that holds it, or open a comment in it.
    return _page(_policy(), data.replace("<", "\\u003c"))


def _page(policy: str, data: str | None = None) -> bytes:
    head = [tag("link", rel="icon", href="data:,"), *(tag("style", _read(name)) for name in _STYLES)]
    licence = _read("console/uplot-1.6.32/LICENSE")
    body = [
        tag("noscript", "This page needs JavaScript."),
        tag("template", f"The charts are drawn by uPlot.\n\n{licence}"),
        *([tag("script", data, type="application/json", id="report")] if data else []),
        *(tag("script", _read(name)) for name in _SCRIPTS),
    ]
    return document("driftsight", policy, head, body)


def _policy() -> str:
    return (
        f"default-src 'none'; script-src {_hashes(_SCRIPTS)}; style-src {_hashes(_STYLES)}; img-src data:; "
        "base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'"
    )


def _hashes(names: tuple[str, ...]) -> str:
    digests = (hashlib.sha256(_read(name).encode()).digest() for name in names)
    return " ".join(f"'sha256-{base64.b64encode(digest).decode()}'" for digest in digests)


@cache
def _read(name: str) -> str:
    return files("driftsight.reports").joinpath(name).read_text(encoding="utf-8")
