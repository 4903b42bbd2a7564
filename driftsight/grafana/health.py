"""The monitor itself: whether it runs, keeps up, and can use what it is sent."""

from grafana_foundation_sdk.models.dashboard import Dashboard

from driftsight.grafana.board import MODEL, board, models
from driftsight.grafana.panels import Panel, Word, chart, figure, in_words, table, turning
from driftsight.grafana.queries import age, gauge, rate

UP = 'up{job=~".*driftsight.*"}'
REPLICAS = f"driftsight_reference_info{MODEL}"
NO_KAFKA = "No Kafka"
# The seconds of lag, or since a checkpoint, at which the alert rules act.
TOO_LONG = 300


def health() -> Dashboard:
    panels = [*_now(), *_traffic(), *_replicas()]
    return board("health", "Whether the monitor runs and keeps up.", [models(many=True)], panels)


def _now() -> list[Panel]:
    fine, late = Word("OK", "green"), turning("red", at=TOO_LONG)
    unsaved = f"max({age('checkpoint', MODEL, 'instance')})"
    return [
        figure("Replicas", "Those that answer.", f"count({REPLICAS})").no_value("0"),
        figure("Down", "Targets of any model that do not answer.", f"sum(1 - {UP})", colour="red"),
        figure(
            "Kafka", "Whether all replicas can read their topics.", f"min(driftsight_kafka_readable{MODEL})"
        )
        .mappings([in_words({0: Word("Unreadable", "red"), 1: fine})])
        .no_value(NO_KAFKA),
        figure("Lag", "Of the slowest partition.", gauge("kafka_lag_seconds", MODEL, ""), unit="s")
        .thresholds(late)
        .no_value(NO_KAFKA),
        figure("Last checkpoint", "How long ago the slowest replica saved.", unsaved, unit="s").thresholds(
            late
        ),
        figure("Reference file", "Whether it can be used.", gauge("reference_refused", MODEL, "")).mappings(
            [in_words({0: fine, 1: Word("Refused", "red")})]
        ),
    ]


def _traffic() -> list[Panel]:
    return [
        chart(
            "Frames per second",
            "Skipped frames are a choice: --max-fps and --max-lag.",
            {
                "Scored": rate("frames", MODEL),
                "Over the rate limit": rate("skipped_frames", MODEL),
                "Skipped for lag": rate("sampled_out_messages", MODEL),
                "Late": rate("late_frames", MODEL),
                "Repeated": rate("repeated_frames", MODEL),
            },
        ),
        chart(
            "Messages lost per second",
            "These were never judged, unless their sender tried again.",
            {
                "Rejected: {{reason}}": rate("rejected_messages", MODEL, "reason") + " > 0",
                "Dropped by Kafka": rate("expired_records", MODEL),
                "Turned away with 503": rate("busy_requests", MODEL),
            },
        ),
        chart(
            "Lag",
            "How long the oldest unread record has waited, counted from the last rebalance at most.",
            {"{{topic}} ({{model}})": gauge("kafka_lag_seconds", MODEL, "model, topic")},
            unit="s",
            width=8,
        ).no_value(NO_KAFKA),
        chart(
            "Unread records",
            "Over all partitions.",
            {"{{topic}} ({{model}})": f"sum by (model, topic) (driftsight_kafka_lag_records{MODEL})"},
            unit="short",
            width=8,
        ).no_value(NO_KAFKA),
        chart(
            "Waiting frames",
            "They wait for earlier frames, or for their responses.",
            {"{{model}}": f"sum by (model) (driftsight_waiting_frames{MODEL})"},
            width=8,
        ),
    ]


def _replicas() -> list[Panel]:
    chosen = f"and on (job, instance) {REPLICAS}"
    return [
        chart(
            "CPU",
            "Cores in use. A replica at its limit falls behind.",
            {"{{instance}}": f"rate(process_cpu_seconds_total[$__rate_interval]) {chosen}"},
        ),
        chart(
            "Memory",
            "It levels off once all streams have come.",
            {"{{instance}}": f"process_resident_memory_bytes {chosen}"},
            unit="bytes",
        ),
        table(
            "Replicas",
            "Those of one model should have the same reference.",
            {"instance": "Replica", "model": "Model", "reference_id": "Reference"},
            {
                "": gauge("reference_info", MODEL, "model, instance, reference_id"),
                "Streams": f"count by (model, instance) (driftsight_drift_alarm{MODEL})",
                "Frames per second": rate("frames", MODEL, "model, instance"),
            },
        ),
        chart(
            "Retraining requests",
            "In the hour before. A failed request is tried again.",
            {
                legend: f"sum(increase(driftsight_retraining_{name}_total{MODEL}[1h]))"
                for legend, name in (("Taken by the target", "requests"), ("Failures", "failures"))
            },
        ).decimals(0),
    ]
