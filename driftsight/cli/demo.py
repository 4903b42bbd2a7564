import signal
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.text import Text

from driftsight.cli.options import with_settings
from driftsight.cli.terminal import results, terminal_progress, verdict
from driftsight.settings import Settings

if TYPE_CHECKING:
    from driftsight.demo.run import Demo, Reading

BAR_WIDTH = 14
COLUMN_WIDTH = 30


@with_settings({"Options": ["encoder"]})
def demo(
    settings: Settings,
    images: Annotated[Path | None, typer.Option(metavar="DIR", help="Use your photos, not invoices.")] = None,
    stay: Annotated[bool, typer.Option("--stay", help="Keep sending until Ctrl-C.")] = False,
) -> None:
    """Watch an alarm fire: a broker, the real service, and two streams of which one drifts."""
    from driftsight.demo import run, scenarios

    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that the service is stopped as well.
    with terminal_progress() as progress:
        scenario = scenarios.photos(images, progress) if images else scenarios.invoices(progress)
        with run.start_demo(scenario, settings.encoder, progress) as running:
            progress.stop()
            _watch(running, stay)


def _watch(running: "Demo", stay: bool) -> None:
    scenario = running.scenario
    steady, drifting = scenario.streams
    results.print(f"Fitted on {len(scenario.reference)} frames. Kafka is at {running.broker.address}.")
    results.print(f"Each window's Hellinger distance, from {running.service.url}/metrics.")
    results.print(f"More and more frames of {drifting} will be {scenario.change}.\n")
    results.print(f"Window  {steady:<{COLUMN_WIDTH}}{drifting:<{COLUMN_WIDTH}}Changed", style="bold")
    alarm_window = None
    for window, share, readings in running.rounds(endless=stay):
        results.print(Text.assemble(f"{window:>6}  ", *map(_bar, readings), f"{share:>7.0%}"))
        if alarm_window is None and readings[1].alarm:
            alarm_window = window
    outcome = (
        "No alarm fired."
        if alarm_window is None
        else f"The alarm on {drifting} fired in window {alarm_window}."
    )
    results.print(f"\n{outcome} The threshold was {readings[1].threshold:.3f}.")
    results.print("Next, with your own images: driftsight fit FOLDER --out healthy.ref")


def _bar(reading: "Reading") -> Text:
    label = verdict(reading.drift, reading.alarm)
    # The square root keeps healthy distances visible beside large ones.
    bar = "█" * max(1, round(BAR_WIDTH * reading.distance**0.5))
    cell = Text.assemble(f"{reading.distance:.3f} ", (bar, label.style), " ", label)
    cell.align("left", COLUMN_WIDTH)
    return cell
