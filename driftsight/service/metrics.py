"""The Prometheus metrics. Their names and labels are an interface; docs/service.md lists them."""

from contextlib import suppress
from datetime import timedelta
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
from driftsight.monitor.results import Observation
from driftsight.service.gauges import StreamGauges
from driftsight.service.state import SavedStream

SCORE_BUCKETS = (0, 1, 2, 3, 4, 6, 10, 20)


class Metrics:
    def __init__(self, model: str, reference: Reference, silent_after: timedelta | None = None) -> None:
        disable_created_metrics()  # type: ignore[no-untyped-call]
        self._model = model
        self._registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)

        def counter(name: str, meaning: str, *labels: str) -> Counter:
            return Counter(name, meaning, ["model", *labels], namespace="driftsight", registry=registry)

        self._frames = counter("frames", "Frames scored.", "stream")
        self._ood_frames = counter("ood_frames", "Frames flagged as out of distribution.", "stream")
        self._windows = counter("windows", "Windows judged.", "stream")
        self._drift_windows = counter("drift_windows", "Windows that showed drift.", "stream")
        self._skipped = counter("skipped_frames", "Frames over the limit per second.", "stream")
        self._scores = Histogram(
            "driftsight_ood_score",
            "Frames' out-of-distribution scores; larger is more unusual.",
            ["model", "stream"],
            buckets=SCORE_BUCKETS,
            registry=registry,
        )
        self._counters = (self._frames, self._skipped, self._ood_frames, self._windows, self._drift_windows)
        self._gauges = StreamGauges(model, reference, silent_after)
        registry.register(self._gauges)
        self._rejected = counter("rejected_messages", "Messages that could not be used.", "reason")
        self._checkpoint = Gauge(
            "driftsight_checkpoint_timestamp_seconds",
            "When all state was last saved.",
            ["model"],
            registry=registry,
        )

        for reason in get_args(RejectionReason):
            self._rejected.labels(model, reason)
        info = Info("driftsight_reference", "The reference in use.", ["model"], registry=registry)
        info.labels(model).info({"reference_id": reference.id})
        # No replica can tell that a stream never came, since it may have come to another. A query can.
        expected = Info(
            "driftsight_reference_stream",
            "A stream in the reference.",
            ["model", "stream"],
            registry=registry,
        )
        for stream in reference.named_streams:
            expected.labels(model, stream).info({})

    def exposition(self) -> bytes:
        return generate_latest(self._registry)

    def open_stream(self, saved: SavedStream) -> None:
        for counter in self._counters:
            counter.labels(self._model, saved.state.stream)
        self._gauges.streams[saved.state.stream] = saved

    def close_stream(self, stream: str) -> None:
        del self._gauges.streams[stream]
        for metric in (*self._counters, self._scores):
            with suppress(KeyError):
                metric.remove(self._model, stream)

    def count_frame(self, seen: Observation) -> None:
        labels = (self._model, seen.stream)
        if seen.score is None:
            self._skipped.labels(*labels).inc()
            return
        if seen.window:
            self._drift_windows.labels(*labels).inc(bool(seen.window.drift))
            self._windows.labels(*labels).inc()
        self._ood_frames.labels(*labels).inc(seen.ood)
        self._scores.labels(*labels).observe(seen.score)
        self._frames.labels(*labels).inc()

    def count_rejection(self, reason: RejectionReason) -> None:
        self._rejected.labels(self._model, reason).inc()

    def count_checkpoint(self) -> None:
        self._checkpoint.labels(self._model).set_to_current_time()
