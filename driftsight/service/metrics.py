"""The Prometheus metrics. Their names and labels are an interface; docs/service.md lists them."""

from contextlib import suppress
from typing import get_args

from prometheus_client import (
    CollectorRegistry,
    Counter,
    Gauge,
    Histogram,
    Info,
    ProcessCollector,
    disable_created_metrics,
    generate_latest,
)

from driftsight.errors import RejectionReason
from driftsight.monitor.reference import Reference
from driftsight.monitor.results import WindowResult
from driftsight.monitor.streams import Assessment
from driftsight.service.state import SavedStream

SCORE_BUCKETS = (0, 1, 2, 3, 4, 6, 10, 20)


class Metrics:
    def __init__(self, model: str, reference: Reference) -> None:
        disable_created_metrics()  # type: ignore[no-untyped-call]
        self._model = model
        self._registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)

        def counter(name: str, meaning: str, *labels: str) -> Counter:
            return Counter(name, meaning, ["model", *labels], namespace="driftsight", registry=registry)

        def gauge(name: str, meaning: str, *labels: str) -> Gauge:
            return Gauge(name, meaning, ["model", *labels], namespace="driftsight", registry=registry)

        self._frames = counter("frames", "Frames scored.", "stream")
        self._ood_frames = counter("ood_frames", "Frames flagged as out of distribution.", "stream")
        self._windows = counter("windows", "Windows judged.", "stream")
        self._drift_windows = counter("drift_windows", "Windows that showed drift.", "stream")
        self._distance = gauge(
            "hellinger_distance", "The last window's distance from the reference.", "stream"
        )
        self._threshold = gauge("hellinger_threshold", "The distance above which it shows drift.", "stream")
        self._detected = gauge("drift_detected", "1 if the last window showed drift.", "stream")
        self._alarm = gauge("drift_alarm", "1 while drift is sustained.", "stream")
        self._last_frame = gauge("last_frame_timestamp_seconds", "When a frame last arrived.", "stream")
        self._scores = Histogram(
            "driftsight_ood_score",
            "Frames' out-of-distribution scores; larger is more unusual.",
            ["model", "stream"],
            buckets=SCORE_BUCKETS,
            registry=registry,
        )
        self._from_first_frame = (
            self._frames,
            self._ood_frames,
            self._windows,
            self._drift_windows,
            self._alarm,
        )
        self._rejected = counter("rejected_messages", "Messages that could not be used.", "reason")
        self._checkpoint = gauge("checkpoint_timestamp_seconds", "When all state was last saved.")

        for reason in get_args(RejectionReason):
            self._rejected.labels(model, reason)
        ood_threshold = gauge("ood_threshold", "The score above which a frame is flagged.")
        ood_threshold.labels(model).set(reference.contents.baseline.ood.threshold)
        info = Info("driftsight_reference", "The reference in use.", ["model"], registry=registry)
        info.labels(model).info({"reference_id": reference.id})

    def exposition(self) -> bytes:
        return generate_latest(self._registry)

    def open_stream(self, saved: SavedStream) -> None:
        labels = (self._model, saved.state.stream)
        for metric in self._from_first_frame:
            metric.labels(*labels)
        self._last_frame.labels(*labels).set(saved.last_seen)
        if saved.state.last:
            self._show(saved.state.last)

    def close_stream(self, stream: str) -> None:
        gauges = (self._distance, self._threshold, self._detected, self._last_frame)
        for metric in (*self._from_first_frame, *gauges, self._scores):
            with suppress(KeyError):
                metric.remove(self._model, stream)

    def count_frame(self, assessed: Assessment, now: float, window: WindowResult | None) -> None:
        labels = (self._model, assessed.frame.stream)
        if window:
            self._show(window)
            self._drift_windows.labels(*labels).inc(bool(window.drift))
            self._windows.labels(*labels).inc()
        self._ood_frames.labels(*labels).inc(assessed.ood)
        self._scores.labels(*labels).observe(assessed.score)
        self._last_frame.labels(*labels).set(now)
        self._frames.labels(*labels).inc()

    def count_rejection(self, reason: RejectionReason) -> None:
        self._rejected.labels(self._model, reason).inc()

    def count_checkpoint(self) -> None:
        self._checkpoint.labels(self._model).set_to_current_time()

    def _show(self, window: WindowResult) -> None:
        labels = (self._model, window.stream)
        self._distance.labels(*labels).set(window.hellinger)
        self._threshold.labels(*labels).set(window.threshold)
        self._detected.labels(*labels).set(bool(window.drift))
        self._alarm.labels(*labels).set(window.alarm)
