"""What the three dashboards share: their frame, their variables, and the links between them."""

from collections.abc import Sequence

from grafana_foundation_sdk.builders import dashboard
from grafana_foundation_sdk.models.dashboard import (
    Dashboard,
    DashboardCursorSync,
    DashboardLinkType,
    VariableHide,
    VariableRefresh,
    VariableSort,
)

from driftsight.grafana.panels import DATASOURCE, Panel

TAG = "driftsight"

# Grafana's default escaping misses double quotes and garbles single ones. In a raw string, both are text.
_IS_MODEL = "model=~`${model:regex}`"
MODEL = "{" + _IS_MODEL + "}"
STREAM = "{" + _IS_MODEL + ', stream="${in_query:raw}"}'


def choice(label: str, among: str, many: bool = False) -> dashboard.QueryVariable:
    return (
        dashboard.QueryVariable(label)
        .label(label.capitalize())
        .datasource(DATASOURCE)
        .query(f"label_values({among}, {label})")
        .refresh(VariableRefresh.ON_TIME_RANGE_CHANGED)
        .sort(VariableSort.ALPHABETICAL_ASC)
        .multi(many)
        .include_all(many)
    )


def models(many: bool) -> dashboard.QueryVariable:
    return choice("model", "driftsight_reference_info", many)


def streams() -> list[dashboard.QueryVariable]:
    """A stream's name comes from outside, and no format of Grafana's makes every name a PromQL string."""
    escaped = choice("in_query", 'driftsight_stream_info{in_url="${stream:percentencode}"}')
    escaped.hide(VariableHide.HIDE_VARIABLE).build().skip_url_sync = True
    return [choice("stream", f"driftsight_drift_alarm{MODEL}"), escaped]


def board(
    name: str, description: str, variables: Sequence[dashboard.QueryVariable], panels: Sequence[Panel]
) -> Dashboard:
    others = dashboard.DashboardLink("driftsight").type(DashboardLinkType.DASHBOARDS).tags([TAG])
    others.build().placement = None  # type: ignore[assignment]  # The SDK would hide the links in a menu.
    made = (
        dashboard.Dashboard(f"driftsight: {name}")
        .uid(f"driftsight-{name}")
        .description(description)
        .tags([TAG])
        .time("now-6h", "now")
        .refresh("1m")
        .tooltip(DashboardCursorSync.CROSSHAIR)
        .link(others.keep_time(True))
        .variables(
            [dashboard.DatasourceVariable("datasource").label("Prometheus").type("prometheus"), *variables]
        )
    )
    for number, panel in enumerate(panels, 1):
        made.with_panel(panel.id(number))
    return made.build()
