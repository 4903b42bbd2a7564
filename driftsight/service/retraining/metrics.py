"""The metrics of the trigger and of the frame store."""

from collections.abc import Callable
from typing import Literal, get_args

from prometheus_client import Counter, Gauge

Outcome = Literal["requested", "dry_run", "pending", "cooldown", "same_episode", "not_advised", "ignored"]


class RetrainingMetrics:
    def __init__(
        self, model: str, counter: Callable[..., Counter], gauge: Callable[[str, str], Gauge]
    ) -> None:
        notified = counter("retraining_notifications", "Alertmanager's, by what came of them.", "reason")
        self.notifications = {outcome: notified.labels(model, outcome) for outcome in get_args(Outcome)}
        self.requests = counter("retraining_requests", "Requests that the target took.").labels(model)
        self.failures = counter("retraining_failures", "Failures to make or send one.").labels(model)
        self.pending = gauge("retraining_pending", "1 while a request has not been taken.").labels(model)
        self.copies = counter("frame_store_copies", "Frames that were copied.").labels(model)
        self.copy_failures = counter(
            "frame_store_failures", "Copies and sweeps that failed, or found no room."
        ).labels(model)
