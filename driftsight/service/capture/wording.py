"""A finding in words, for the terminal and the page alike."""

from driftsight.service.capture.findings import FRAMES_SHOWN, Finding


def facts_of(finding: Finding) -> dict[str, str]:
    facts = {
        "Format": finding.format,
        "Batch": _batch(finding.batch),
        "Stream": finding.stream,
        "Time": finding.time or ("none" if finding.status == "frame" else None),
        "Request": finding.request_id,
        **_contents(finding),
        "Score": None if finding.score is None else _score(finding.score, finding.ood),
        "Reason": finding.reason and f"{finding.reason}: {finding.message}.",
        "Note": _note(finding),
    }
    return {name: value for name, value in facts.items() if value}


def _batch(frames: int | None) -> str | None:
    return (
        f"{frames:,} frames" + f", the first {FRAMES_SHOWN} shown" * (frames > FRAMES_SHOWN)
        if frames and frames > 1
        else None
    )


def _contents(finding: Finding) -> dict[str, str]:
    if finding.size is None:
        return {}
    size = " x ".join(map(str, finding.size))
    span = "from {:g} to {:g}".format(*finding.range) if finding.range else "not all finite"
    if finding.mean_rgb:
        return {
            "Picture": f"{finding.content}, {size}",
            "Values": "{}; mean red {}, green {}, blue {}".format(span, *finding.mean_rgb),
        }
    if finding.content:
        return {"Embedding": f"{size} numbers, {span}"}
    return {
        "Outputs": f"{size or 1} for each frame, {span}",
        "Classes": ", ".join(map(str, finding.classes or ())),
    }


def _score(score: float, ood: bool | None) -> str:
    return f"{score:.2f}, {'out of distribution' if ood else 'like the reference'}"


def _note(finding: Finding) -> str | None:
    return None
