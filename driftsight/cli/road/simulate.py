from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from driftsight.cli.terminal import plain, results, terminal_progress
from driftsight.errors import DriftsightError


def simulate(
    out: Annotated[Path, typer.Option(metavar="DIR", help="A new or empty folder.")],
    sites: Annotated[int, typer.Option(min=1, max=99, help="How many cameras.")] = 12,
    days: Annotated[int, typer.Option(min=1, max=365, help="How many days each camera records.")] = 18,
    labelled: Annotated[
        float, typer.Option(metavar="SHARE", help="The share of each camera's days with labels, 0 to 1.")
    ] = 0.4,
    seed: Annotated[int, typer.Option(min=0, max=2**31, help="Each seed has its own roads and weather.")] = 0,
) -> None:
    """Write simulated roadside frames, with their labels and sites."""
    from driftsight.synthetic.roads.folder import FRAMES, write_footage
    from driftsight.synthetic.roads.sites import plan_sites

    if not 0 <= labelled <= 1:
        raise DriftsightError("--labelled must lie between 0 and 1.")
    labels: Counter[str] = Counter()
    with terminal_progress() as progress:
        progress.begin("Simulating camera-days", sites * days)
        for day in write_footage(out, plan_sites(sites, days, labelled, seed)):
            labels.update(day)
            progress.advance(1)
    counts = ", ".join(f"{count} {label}" for label, count in labels.most_common())
    results.print(
        plain(f"Wrote {labels.total()} frames: {counts}. {out / FRAMES} lists them."), soft_wrap=True
    )
