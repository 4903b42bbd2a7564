"""What `scan` says of the windows' estimated quality."""

from collections import Counter

from rich.text import Text

from driftsight.monitor.results import Harm, WindowQuality

STYLES: dict[Harm, str] = {"harmful": "bold red", "harmless": "green", "unknown": "dim"}


def quality_cell(quality: WindowQuality | None) -> Text:
    if quality is None:
        return Text()
    estimate = "" if quality.estimate is None else f"{quality.estimate:.2f} "
    return Text.assemble(estimate, (quality.verdict, STYLES[quality.verdict]))


def described(quality: WindowQuality) -> str:
    if quality.estimate is None:
        return "unknown, since the frames are beyond what the labelled ones can speak for"
    return (
        f"about {quality.estimate:.3f} ({quality.low:.3f} to {quality.high:.3f}), "
        f"against {quality.healthy:.3f} when healthy"
    )


def harm_in(qualities: list[WindowQuality]) -> str:
    counts = Counter(quality.verdict for quality in qualities)
    beyond = sum(quality.estimate is None for quality in qualities)
    return (
        f"Against a healthy quality of {qualities[0].healthy:.2f}: "
        + ", ".join(f"{counts[verdict]} {verdict}" for verdict in STYLES)
        + f" ({beyond} beyond what can be judged)" * bool(beyond)
        + "."
    )
