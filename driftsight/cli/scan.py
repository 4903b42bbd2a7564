from typing import Annotated

import typer

from driftsight.cli.options import JsonFlag, SourceArgument, reference_path, with_settings
from driftsight.cli.terminal import plain, results, table, terminal_progress, verdict
from driftsight.monitor.results import WindowResult, to_json
from driftsight.settings import RuntimeOptions, Settings

DRIFT_STATUS = 3


@with_settings({"Options": ["reference", *RuntimeOptions.model_fields]})
def scan(
    settings: Settings,
    source: SourceArgument,
    json: JsonFlag = False,
    fail_on_drift: Annotated[
        bool,
        typer.Option("--fail-on-drift", help=f"Exit with status {DRIFT_STATUS} if any window shows drift."),
    ] = False,
) -> None:
    """Judge each stream for drift, window by window."""
    from driftsight.monitor.pipeline import Monitor

    monitor = Monitor(reference_path(settings), **settings.subset(RuntimeOptions))
    windows = []
    with terminal_progress() as progress:
        for window in monitor.scan(source, progress):
            windows.append(window)
            if json:
                print(to_json(window), flush=True)
    if not json:
        _show(windows, monitor.reference.contents.windowing.fewest_judged)
    if fail_on_drift and any(window.drift for window in windows):
        raise typer.Exit(DRIFT_STATUS)


def _show(windows: list[WindowResult], fewest_judged: int) -> None:
    numbers = ("Window", "Frames", "OOD", "Hellinger", "Threshold")
    rows = table("Stream", *numbers, "Verdict", "Tap", right=numbers)
    for window in sorted(windows, key=lambda window: window.stream):
        rows.add_row(
            plain(window.stream),
            *map(str, (window.window, window.count, window.ood_frames)),
            f"{window.hellinger:.4f}",
            f"{window.threshold:.4f}",
            verdict(window.drift, window.alarm),
            plain(window.tap) if window.drift else "",
        )
    results.print(rows)
    judged = [window.drift for window in windows if window.drift is not None]
    if judged:
        results.print(f"\nDrift in {sum(judged)} of {len(judged)} judged windows.")
    else:
        results.print(f"\nNo verdict: that takes at least {fewest_judged} frames in a stream.")
