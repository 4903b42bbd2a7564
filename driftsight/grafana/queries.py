"""PromQL that several panels use. It drops `instance`, since streams move between replicas."""

from driftsight.grafana.panels import Word

# The larger, the worse.
STATES = {
    6: Word("Drift", "red"),
    5: Word("Camera fault", "purple"),
    4: Word("Silent", "orange"),
    3: Word("Stale reference", "yellow"),
    2: Word("Odd window", "light-yellow"),
    1: Word("Learning", "blue"),
    0: Word("OK", "green"),
}
# The first that is 1 gives the state. A camera fault raises the alarm too.
_SIGNS = {
    "camera_fault": 5,
    "drift_alarm": 6,
    "stream_silent": 4,
    "reference_stale": 3,
    "drift_detected": 2,
    "baseline_learning": 1,
}


def gauge(name: str, chosen: str, by: str = "model, stream") -> str:
    return f"max by ({by}) (driftsight_{name}{chosen})"


def rate(name: str, chosen: str, by: str = "", over: str = "$__rate_interval") -> str:
    return f"sum by ({by}) (rate(driftsight_{name}_total{chosen}[{over}]))"


def flagged_share(chosen: str, counter: str = "ood_frames", over: str = "$__rate_interval") -> str:
    flagged, scored = (rate(name, chosen, "model, stream", over) for name in (counter, "frames"))
    return f"{flagged} / ({scored} > 0)"


def state(chosen: str) -> str:
    cases = [f"{value} * (driftsight_{name}{chosen} == 1)" for name, value in _SIGNS.items()]
    return f"max by (model, stream) ({' or '.join(cases)} or 0 * driftsight_drift_alarm{chosen})"


def age(name: str, chosen: str, by: str = "model, stream") -> str:
    return f"time() - {gauge(f'{name}_timestamp_seconds', chosen, by)}"
