"""PromQL that several panels use. It drops `instance`, since streams move between replicas."""

from driftsight.grafana.panels import Word

# The larger, the worse.
STATES = {
    8: Word("Harm", "dark-red"),
    7: Word("Drift", "red"),
    6: Word("Camera fault", "purple"),
    5: Word("Silent", "orange"),
    4: Word("Stale reference", "yellow"),
    3: Word("Harmless drift", "light-blue"),
    2: Word("Odd window", "light-yellow"),
    1: Word("Learning", "blue"),
    0: Word("OK", "green"),
}
# The first that is 1 gives the state. A camera fault and harmless drift raise the alarm too.
_SIGNS = {
    "camera_fault": 6,
    "drift_harmful": 8,
    "drift_harmless": 3,
    "drift_alarm": 7,
    "stream_silent": 5,
    "reference_stale": 4,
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
    signs = {name: f"driftsight_{name}{chosen} == 1" for name in _SIGNS}
    signs["drift_harmless"] += f" and {signs['drift_alarm']} unless {signs['stream_silent']}"
    cases = [f"{value} * ({signs[name]})" for name, value in _SIGNS.items()]
    return f"max by (model, stream) ({' or '.join(cases)} or 0 * driftsight_drift_alarm{chosen})"


def age(name: str, chosen: str, by: str = "model, stream") -> str:
    return f"time() - {gauge(f'{name}_timestamp_seconds', chosen, by)}"
