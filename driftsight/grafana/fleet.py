"""Which streams need someone, worst first."""

from grafana_foundation_sdk.builders import common
from grafana_foundation_sdk.models.common import GraphThresholdsStyleMode
from grafana_foundation_sdk.models.dashboard import Dashboard

from driftsight.grafana.board import MODEL, board, models
from driftsight.grafana.panels import Panel, chart, figure, in_words, properties, table, turning
from driftsight.grafana.queries import STATES, age, flagged_share, gauge, state

TO_STREAM = (
    "/d/driftsight-stream?var-model=${__data.fields.Model:percentencode}"
    "&var-stream=${__data.fields.Stream:percentencode}&${datasource:queryparam}&${__url_time_range}"
)
ALARMS, FAULTS = gauge("drift_alarm", MODEL), gauge("camera_fault", MODEL)
HARMLESS = gauge("drift_harmless", MODEL)
DRIFTING, FAULTY = f"sum(({ALARMS} - {FAULTS} unless {HARMLESS} == 1) or 0 * {ALARMS})", f"sum({FAULTS})"
SILENT, STALE, ADVISING = (
    f"sum({gauge(name, MODEL)})" for name in ("stream_silent", "reference_stale", "retraining_advised")
)
TIMES_THRESHOLD = f"{gauge('hellinger_distance', MODEL)} / {gauge('hellinger_threshold', MODEL)}"


def fleet() -> Dashboard:
    panels = [
        figure("Drifting", "Streams with a lasting change that may harm the model.", DRIFTING, colour="red"),
        figure("Camera faults", "Frozen, black, blank or blurred cameras.", FAULTY, colour="purple"),
        figure(
            "Silent", "Streams that have paused for longer than they usually do.", SILENT, colour="orange"
        ),
        figure("Stale", "Streams that have slowly left the reference.", STALE, colour="yellow"),
        figure("Advise retraining", "Streams whose change calls for retraining.", ADVISING, colour="red"),
        figure("Streams", "All that are watched.", f"count({ALARMS})"),
        _streams(),
        _farthest(),
        chart(
            "Streams in trouble",
            "Many at once point to a shared cause, such as weather or a new release.",
            {"Drifting": DRIFTING, "Camera faults": FAULTY, "Silent": SILENT, "Stale": STALE},
        ).decimals(0),
        table(
            "Streams of the reference that send nothing",
            "They never came, or have been silent for over a week. No alert covers them.",
            {"model": "Model", "stream": "Stream"},
            {"": f"{gauge('reference_stream_info', MODEL)} unless {ALARMS}"},
        )
        .span(24)
        .no_value("None"),
    ]
    return board("fleet", "Which streams drift, worst first.", [models(many=True)], panels)


def _streams() -> Panel:
    columns = {
        "State": state(MODEL),
        "Distance / threshold": TIMES_THRESHOLD,
        "Quality lost": f"{gauge('quality_healthy', MODEL)} - {gauge('quality_estimate', MODEL)}",
        "Alarm for": age("drift_onset", MODEL),
        "Unusual frames": flagged_share(MODEL, over="10m"),
        "Last frame": age("last_frame", MODEL),
        "": gauge("drift_cause_info", MODEL, "model, stream, reason"),
    }
    looks: dict[str, dict[str, object]] = {
        "Stream": {"links": [{"title": "Open this stream", "url": TO_STREAM}]},
        "State": {"mappings": [in_words(STATES)], "custom.cellOptions": {"type": "color-background"}},
        "Distance / threshold": {
            "decimals": 1,
            "thresholds": turning("red", at=1).build(),
            "custom.cellOptions": {"type": "color-text"},
        },
        "Quality lost": {"decimals": 2},
        "Alarm for": {"unit": "s"},
        "Unusual frames": {"unit": "percentunit", "decimals": 0},
        "Last frame": {"unit": "s"},
    }
    made = table(
        "Streams, worst first",
        "A stream's name opens its dashboard. Quality is estimated. Unusual frames are of the last 10 min.",
        {"stream": "Stream", "model": "Model", "reason": "Cause"},
        columns,
        sort=["State", "Distance / threshold"],
    )
    for column, look in looks.items():
        made.override_by_name(column, properties(look))
    return made.span(24).height(12).filterable(True)


def _farthest() -> Panel:
    # A plain topk would choose anew at each step, and draw scraps of every stream.
    distance, threshold = (
        f"max by (model, stream) (max_over_time(driftsight_hellinger_{name}{MODEL}[$__range] @ end()))"
        for name in ("distance", "threshold")
    )
    return (
        chart(
            "The ten farthest streams",
            "Each window's distance as a multiple of its threshold. Above 1, the window shows drift.",
            {"{{stream}} ({{model}})": f"{TIMES_THRESHOLD} and topk(10, {distance} / {threshold})"},
        )
        .thresholds(turning("red", at=1))
        .thresholds_style(common.GraphThresholdsStyleConfig().mode(GraphThresholdsStyleMode.DASHED))
    )
