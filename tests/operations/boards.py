"""The shipped dashboards, and their queries as Grafana would send them."""

import json
import re

from tests.support import ROOT

FILES = {path.name: path.read_text() for path in sorted((ROOT / "dashboards").glob("*.json"))}
BOARDS = [json.loads(text) for text in FILES.values()]
TARGETS = [(panel, target) for board in BOARDS for panel in board["panels"] for target in panel["targets"]]


def filled_in(query, **values):
    """Grafana's format `regex` puts a backslash before each of these characters."""
    for name, value in values.items():
        query = query.replace(f"${{{name}:regex}}", re.sub(r"[\\^$*+?.()|\[\]{}/]", r"\\\g<0>", value))
    return query.replace("$__rate_interval", "1m").replace("$__range", "1h")
