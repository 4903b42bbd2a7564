"""One stream: how far it has moved, since when, and why."""

from grafana_foundation_sdk.models.common import BigValueTextMode
from grafana_foundation_sdk.models.dashboard import Dashboard

from driftsight.grafana.board import STREAM, board, models, streams
from driftsight.grafana.panels import (
    Panel,
    Word,
    buckets,
    chart,
    figure,
    in_words,
    properties,
    table,
    timeline,
)
from driftsight.grafana.queries import STATES, age, flagged_share, gauge, rate, state


def stream() -> Dashboard:
    variables = [models(many=False), *streams()]
    panels = [*_now(), *_drift(), *_harm(), *_frames()]
    return board("stream", "One stream: how far it has moved, since when, and why.", variables, panels)


def _now() -> list[Panel]:
    cause = gauge("drift_cause_info", STREAM, "reason")
    advice = {0: Word("No", "text"), 1: Word("Advised", "red")}
    return [
        figure("State", "The worst that is true of it.", state(STREAM)).mappings([in_words(STATES)]),
        figure("Cause", "Drift, slow change, or the camera's fault.", cause, legend="{{reason}}")
        .text_mode(BigValueTextMode.NAME)
        .no_value("None"),
        figure("Alarm for", "Since the change began.", age("drift_onset", STREAM), unit="s").no_value(
            "No alarm"
        ),
        figure(
            "Frames affected",
            "An estimate, which runs low for faint changes.",
            gauge("drift_frames_ratio", STREAM),
            unit="percentunit",
        ).no_value("No alarm"),
        figure(
            "Retraining", "Never for a camera fault or harmless drift.", gauge("retraining_advised", STREAM)
        ).mappings([in_words(advice)]),
        figure("Last frame", "How long ago a frame was scored.", age("last_frame", STREAM), unit="s"),
        timeline(
            "History",
            "Drift and camera faults page; harmless drift and an odd window do not.",
            state(STREAM),
            STATES,
        ),
    ]


def _drift() -> list[Panel]:
    usual, shift = (gauge(f"property_{name}", STREAM, "property") for name in ("usual", "shift"))
    return [
        chart(
            "Distance from the baseline",
            "Each window's Hellinger distance, and the part of it that came slowly.",
            {
                "Distance": gauge("hellinger_distance", STREAM),
                "Slow change": gauge("slow_drift_distance", STREAM),
                "Threshold": gauge("hellinger_threshold", STREAM),
            },
            width=16,
        ),
        table(
            "Why: what moved",
            "Up to four properties, most in grey levels. An alarm with none points to new content.",
            {"property": "Property"},
            {"Usual": usual, "Now": f"{usual} + {shift}"},
        )
        .span(8)
        .no_value("Nothing"),
        chart(
            "Evidence",
            "Each window adds to it or takes from it. At 100%, the alarm is raised.",
            {"Evidence": gauge("drift_evidence", STREAM)},
            unit="percentunit",
        ).max(1),
        chart(
            "Predicted classes",
            "How far the model's answers are from its usual ones.",
            {
                "Distance": gauge("prediction_distance", STREAM),
                "Threshold": gauge("prediction_threshold", STREAM),
            },
        ).no_value("The reference has none of the model's outputs"),
    ]


def _harm() -> list[Panel]:
    lines = {
        "Estimate": "estimate",
        "Low": "low",
        "High": "high",
        "Healthy": "healthy",
        "Threshold": "threshold",
    }
    judged = {0: Word("Cannot judge", "orange"), 1: Word("Estimated", "green")}
    needed = "The reference was fitted without --quality"
    edge = {"custom.lineWidth": 0, "color": {"mode": "fixed", "fixedColor": "blue"}}
    return [
        chart(
            "Estimated quality",
            "Of the model's answers, with its interval. Below the threshold, drift is harmful.",
            {legend: gauge(f"quality_{name}", STREAM) for legend, name in lines.items()},
            width=24,
        )
        .override_by_name("Low", properties(edge))
        .override_by_name("High", properties(edge | {"custom.fillBelowTo": "Low", "custom.fillOpacity": 20}))
        .no_value(needed),
        timeline(
            "Whether quality can be estimated",
            "Not for windows that are unlike all the labelled frames. Their drift pages.",
            gauge("quality_judged", STREAM),
            judged,
        ).no_value(needed),
    ]


def _frames() -> list[Panel]:
    scores = f"driftsight_ood_score_bucket{STREAM}[$__rate_interval]"
    mean = " / ".join(
        f"sum(rate(driftsight_ood_score_{part}{STREAM}[$__rate_interval]))" for part in ("sum", "count")
    )
    return [
        buckets(
            "OOD scores",
            "Frames by their score. Higher is more unusual.",
            f"sum by (le) (increase({scores}))",
        ),
        chart(
            "Mean OOD score",
            "A frame above the threshold is flagged as unusual.",
            {"Mean": mean, "Threshold": gauge("ood_threshold", STREAM)},
        ),
        chart(
            "Unusual frames",
            "The share that is flagged. By default, 1% of healthy frames are.",
            {
                "By the picture": flagged_share(STREAM),
                "By the model's output": flagged_share(STREAM, "prediction_ood_frames"),
            },
            unit="percentunit",
        ),
        chart(
            "Frames per second",
            "What became of the stream's frames.",
            {
                "Scored": rate("frames", STREAM),
                "Over the rate limit": rate("skipped_frames", STREAM),
                "Skipped for lag": rate("sampled_out_messages", STREAM),
                "Late": rate("late_frames", STREAM),
            },
        ),
    ]
