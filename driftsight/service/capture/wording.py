"""A finding in words, for the terminal and the page alike."""

from driftsight.service.capture.findings import FRAMES_SHOWN, Finding


def facts_of(finding: Finding) -> dict[str, str]:
    facts = {
        "Format": finding.format,
        "Batch": _batch(finding),
        "Stream": finding.stream,
        "Time": finding.time or ("none" if finding.status == "frame" else None),
        "Request": finding.request_id,
        **_contents(finding),
        "Score": _score(finding),
        "Reason": finding.message and ": ".join(filter(None, (finding.reason, finding.message))) + ".",
    }
    return {name: value for name, value in facts.items() if value}


def _batch(finding: Finding) -> str | None:
    if not finding.batch or finding.batch == 1:
        return None
    is_cut = finding.batch > FRAMES_SHOWN and finding.status != "response"
    return f"{finding.batch:,} frames" + f", of which {FRAMES_SHOWN} are shown" * is_cut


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
        "Outputs": f"{f'{size} numbers' if size else 'a class number'} for each frame, {span}",
        "Classes": ", ".join(map(str, finding.classes or ())),
    }


def _score(finding: Finding) -> str | None:
    if finding.score is None:
        return None
    baseline = "its stream's baseline" if finding.baseline == "stream" else "the pooled baseline"
    return f"{finding.score:.2f}, {'out of distribution' if finding.ood else 'usual'} for {baseline}"
