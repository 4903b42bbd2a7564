from dataclasses import asdict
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
        bool, typer.Option("--fail-on-drift", help=f"Exit with status {DRIFT_STATUS} on any drift or alarm.")
    ] = False,
    second_opinion: Annotated[
        bool, typer.Option("--second-opinion", help="Add alibi-detect's KS and MMD verdicts. Needs an extra.")
    ] = False,
) -> None:
    """Judge each stream for drift, window by window."""
    from driftsight.monitor.pipeline import Monitor
    from driftsight.monitor.second_opinion import scan_with_opinions

    monitor = Monitor(reference_path(settings), **settings.subset(MonitorOptions))
    found = []
    with terminal_progress() as progress:
        alone = ((window, None) for window in monitor.scan(source, progress))
        for window, opinion in scan_with_opinions(monitor, source, progress) if second_opinion else alone:
            found.append((window, opinion))
            if json:
                print(to_json(window, **asdict(opinion) if opinion else {}), flush=True)
    if not json:
        show_windows(found, monitor.reference.contents.windowing.fewest_judged)
    if fail_on_drift and any(window.drift or window.alarm for window, _ in found if is_judged(window)):
        raise typer.Exit(DRIFT_STATUS)
