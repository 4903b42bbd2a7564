from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.table import Table

from driftsight.cli.options import SourceArgument, with_settings
from driftsight.cli.terminal import plain, results, terminal_progress
from driftsight.files import check_writable
from driftsight.settings import DetectorOptions, EncoderOptions, FitOptions, Settings

if TYPE_CHECKING:
    from driftsight.monitor.reference import Ordering, Reference


@with_settings({"Detection": DetectorOptions.model_fields, "Encoder": EncoderOptions.model_fields})
def fit(
    settings: Settings,
    source: SourceArgument,
    out: Annotated[Path, typer.Option(metavar="FILE", help="Where to write the reference.")],
) -> None:
    """Learn what healthy frames look like, and write a reference file."""
    from driftsight.monitor import fitting

    check_writable(out, inputs=[source, Path(settings.encoder)])
    with terminal_progress() as progress:
        reference = fitting.fit(source, progress, **settings.subset(FitOptions))
    reference.save(out)
    summary = Table.grid(padding=(0, 2))
    summary.add_column(style="bold")
    summary.add_column(overflow="fold")
    for name, value in {"Reference": f"{out} (id {reference.id})", **_facts(reference, settings)}.items():
        summary.add_row(name, plain(value))
    results.print(summary)


def _facts(reference: "Reference", settings: Settings) -> dict[str, str]:
    contents, baseline = reference.contents, reference.contents.baseline
    facts = {"Frames": f"{contents.frames:,}, taken as {_describe(contents.ordering)}"}
    if encoder := contents.encoder:
        width, height = encoder.size
        facts["Encoder"] = (
            f"{encoder.name} at {width}x{height}, {encoder.channel_order}, {encoder.scaling} scaling"
        )
        facts["Precision"] = f"{encoder.precision}: {encoder.precision_reason}"
    taps = zip(reference.tap_names, baseline.widths, strict=True)
    facts["Taps"] = ", ".join(f"{name} ({width})" for name, width in taps)
    promise = f"for {100 * contents.false_alarm_rate:g}% false alarms"
    size, seconds = contents.windowing.frames, contents.windowing.seconds
    threshold = f"threshold {baseline.drift.threshold_at(size):.4f}" + f" at {size} frames" * bool(seconds)
    span = timedelta(seconds=seconds) if seconds else size
    facts["Drift"] = (
        f"windows of {span}, {threshold}, {'fixed' if settings.detector == 'thesis' else promise}"
    )
    facts["OOD"] = (
        f"score above {baseline.ood.threshold:.2f}, for {100 * contents.ood_rate:g}% of healthy frames"
    )
    worth = contents.ordering.windows_worth
    if settings.detector == "shift" and worth and contents.false_alarm_rate < 1 / (worth + 1):
        facts["Evidence"] = (
            f"The frames are worth {worth} independent window{'s' * (worth > 1)}, which can vouch for "
            f"{1 / (worth + 1):.1%} false alarms. The lower rate is extrapolated."
        )
    if (run := contents.ordering.typical_run or size) < size:
        facts["Caution"] = (
            f"Held-out runs have only {run} frames, so the threshold is on the high side. "
            "Longer recordings or a smaller --window would be sharper."
        )
    return facts


def _describe(ordering: "Ordering") -> str:
    if ordering.consecutive:
        recordings = f" in {ordering.groups:,} recordings" * (ordering.groups > 1)
        alike = f", alike for up to {ordering.reach:,} frames" * (ordering.reach > 1)
        return f"consecutive{recordings}{alike}. If streams are random mixes, use --order independent."
    if ordering.groups == 1:
        return "independent pictures"
    return (
        f"independent pictures of {ordering.groups:,} classes, mixed in each stream. "
        "If each folder is a camera, use --order consecutive."
    )
