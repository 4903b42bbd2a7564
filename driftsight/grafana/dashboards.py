"""The dashboards as Grafana's JSON."""

import json

from grafana_foundation_sdk.cog.encoder import JSONEncoder

from driftsight.grafana.fleet import fleet
from driftsight.grafana.health import health
from driftsight.grafana.stream import stream


def dashboards() -> dict[str, str]:
    """The text of each file, by its name."""
    return {
        f"{build.__name__}.json": json.dumps(build(), cls=JSONEncoder, indent=2, sort_keys=True) + "\n"
        for build in (fleet, stream, health)
    }
