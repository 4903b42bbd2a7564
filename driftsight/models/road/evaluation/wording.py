"""The facts and tables of an evaluation, which the terminal and the page both show."""

import math
from typing import NamedTuple

from driftsight.models.road.evaluation.auc import RESAMPLES
from driftsight.models.road.evaluation.blocks import UNITS
from driftsight.models.road.evaluation.matching import DETECTION_IOU
from driftsight.models.road.evaluation.results import Evaluation, Result
from driftsight.models.road.evaluation.tallies import Tally
from driftsight.reports.amounts import counted

SMALLEST_P = 0.0001
_RATES, _EVENTS = ["TPR", "FPR"], ["Found", "Missed", "False"]


class Listing(NamedTuple):
    title: str
    note: str
    headers: list[str]
    rows: list[list[str]]


def evaluation_facts(evaluation: Evaluation) -> dict[str, str]:
    first = evaluation.results[0]
    facts = {
        "Labelled": f"{counted(first.total.frames, 'frame')}, {first.total.wet_frames:,} of them wet, in "
        f"{counted(first.total.camera_days, 'camera-day')} at {counted(len(first.by_site), 'site')}",
        "Left out": counted(first.unlabelled, "unlabelled frame") if first.unlabelled else "",
        "True events": f"{len(first.matching.found):,}",
        "Caution": " ".join(evaluation.cautions),
    }
    return {name: words for name, words in facts.items() if words}


def overview(evaluation: Evaluation) -> list[Listing]:
    unit = UNITS[evaluation.blocks.unit]
    frames = Listing(
        "Frames",
        f"The 95% interval is from {RESAMPLES:,} draws of {unit}. "
        "TPR and FPR are the wet and the dry frames that reach the threshold.",
        ["File", "AUC", "Interval", "Threshold", *_RATES],
        list(map(_frames_row, evaluation.results)),
    )
    events = Listing(
        "Events",
        f"A true event is found if a predicted one has a temporal IoU above {DETECTION_IOU} with it.",
        ["File", *_EVENTS, "Recall", "False per camera-day"],
        [
            [each.name, *_events(each.total), _shown(each.counts.recall, ".1%"), f"{each.false_per_day:.2f}"]
            for each in evaluation.results
        ],
    )
    differences = Listing(
        "Differences in AUC",
        f"DeLong's paired test over {unit}. Corrected is Bonferroni's p for "
        f"{counted(len(evaluation.comparisons), 'pair')}.",
        ["Pair", "Difference", "p", "Corrected"],
        [
            [
                f"{pair.file} against {pair.against}",
                f"{pair.auc_difference:+.4f}",
                _p(pair.p),
                _p(pair.p_bonferroni),
            ]
            for pair in evaluation.comparisons
        ],
    )
    return [listing for listing in (frames, events, differences) if listing.rows]


def breakdown(result: Result) -> list[Listing]:
    hours = {f"{hour:0>2}:00": tally for hour, tally in result.by_hour.items()}
    return [
        _by("Site", result.name, "A dash stands where a class has no frames.", result.by_site),
        _by("Hour", result.name, "By each site's clock. An event counts in the hour when it starts.", hours),
    ]


def _by(key: str, name: str, note: str, tallies: dict[str, Tally]) -> Listing:
    rows = [
        [group, f"{each.frames:,}", f"{each.wet_frames:,}", _shown(each.auc), *_rates(each), *_events(each)]
        for group, each in tallies.items()
    ]
    return Listing(f"By {key.lower()}: {name}", note, [key, "Frames", "Wet", "AUC", *_RATES, *_EVENTS], rows)


def _frames_row(result: Result) -> list[str]:
    low, high = result.auc_interval
    interval = "-" if math.isnan(low) else f"{low:.3f} to {high:.3f}"
    return [result.name, _shown(result.total.auc), interval, f"{result.threshold:.6g}", *_rates(result.total)]


def _rates(tally: Tally) -> list[str]:
    return [_shown(rate, ".1%") for rate in (tally.true_positive_rate, tally.false_positive_rate)]


def _events(tally: Tally) -> list[str]:
    return [f"{count:,}" for count in (tally.found_events, tally.missed_events, tally.false_events)]


def _p(p: float) -> str:
    return f"< {SMALLEST_P}" if p < SMALLEST_P else _shown(p, ".4f")


def _shown(number: float, form: str = ".3f") -> str:
    return "-" if math.isnan(number) else format(number, form)
