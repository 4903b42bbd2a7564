"""What the three dashboards share: their frame, their variables, and the links between them."""

from collections.abc import Sequence

from grafana_foundation_sdk.builders import dashboard
from grafana_foundation_sdk.models.dashboard import (
    Dashboard,
    DashboardCursorSync,
    DashboardLinkType,
    VariableRefresh,
    VariableSort,
)

from driftsight.grafana.panels import DATASOURCE, Panel

TAG = "driftsight"


def is_chosen(label: str) -> str:
    """Matches the variable of that name.

    Grafana's default escaping misses double quotes and garbles single ones. In a raw string, both are text.
    """
    return f"{label}=~`${{{label}:regex}}`"


MODEL = "{" + is_chosen("model") + "}"
STREAM = "{" + is_chosen("model") + ", " + is_chosen("stream") + "}"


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
