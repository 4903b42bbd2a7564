"""What a window's result says of the served model's quality."""

from driftsight.monitor.reference import Reference
from driftsight.monitor.results import WindowQuality
from driftsight.monitor.windows import OpenWindow

DECIMALS = 4


def judge_quality(window: OpenWindow, reference: Reference) -> WindowQuality | None:
    estimator = reference.contents.quality
    if estimator is None or window.quality_sum is None:
        return None
    estimate = estimator.estimate(window.quality_sum, window.count)
    value, low, high = (round(number, DECIMALS) for number in estimate) if estimate else (None, None, None)
    return WindowQuality(value, low, high, round(estimator.healthy, DECIMALS), estimator.verdict(estimate))
