"""`fit`: from healthy frames to a reference."""

from typing import Any

from threadpoolctl import threadpool_limits

from driftsight.detectors.baseline import Baseline
from driftsight.features.cpus import available_cpus
from driftsight.features.sources import SourceLike
from driftsight.monitor.healthy import Healthy, read_healthy
from driftsight.monitor.ordering import plan_folds
from driftsight.monitor.reference import Contents, Reference
from driftsight.monitor.results import Progress
from driftsight.monitor.windowing import Windowing
from driftsight.settings import FitOptions, validated


def fit(source: SourceLike, progress: Progress | None = None, **options: Any) -> Reference:
    """Learn what healthy frames look like. The options are those of `driftsight fit`, with underscores."""
    settings, progress = validated(FitOptions, options), progress or Progress()
    return fit_reference(read_healthy(source, settings, progress), settings, progress)


def fit_reference(healthy: Healthy, settings: FitOptions, progress: Progress) -> Reference:
    windowing = Windowing.plan(settings.window, healthy.frames)
    progress.begin("Calibrating")
    with threadpool_limits(settings.threads or available_cpus(), "blas"):
        folds, ordering = plan_folds(
            healthy.features, healthy.rows, healthy.frames, windowing.frames, settings
        )
        baseline = Baseline.fit(healthy.features, healthy.widths, folds, windowing.calibrated_sizes, settings)
    contents = Contents(
        frames=len(healthy.frames),
        windowing=windowing,
        false_alarm_rate=settings.false_alarm_rate,
        ood_rate=settings.ood_rate,
        ordering=ordering,
        baseline=baseline,
        encoder=healthy.encoder,
    )
    return Reference.create(contents, healthy.graph)
