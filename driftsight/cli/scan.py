from typing import Annotated

import typer

from driftsight.cli.options import JsonFlag, SourceArgument, reference_path, with_settings
from driftsight.cli.terminal import terminal_progress
from driftsight.cli.windows import is_judged, show_windows
from driftsight.monitor.results import to_json
from driftsight.settings import MonitorOptions, RuntimeOptions, Settings, WatchOptions

DRIFT_STATUS = 3


@with_settings({"Options": ["reference", *RuntimeOptions.model_fields], "Alarm": WatchOptions.model_fields})
def scan(
    settings: Settings,
    source: SourceArgument,
    json: JsonFlag = False,
    fail_on_drift: Annotated[
        bool,
        typer.Option("--fail-on-drift", help=f"Exit with status {DRIFT_STATUS} on any drift or alarm."),
    ] = False,
) -> None:
    """Judge each stream for drift, window by window."""
    from driftsight.monitor.pipeline import Monitor

    monitor = Monitor(reference_path(settings), **settings.subset(MonitorOptions))
    windows = []
    with terminal_progress() as progress:
        for window in monitor.scan(source, progress):
            windows.append(window)
            if json:
                print(to_json(window), flush=True)
    if not json:
        show_windows(windows, monitor.reference.contents.windowing.fewest_judged)
    if fail_on_drift and any(window.drift or window.alarm for window in filter(is_judged, windows)):
        raise typer.Exit(DRIFT_STATUS)
