"""`check`'s findings as one page, with each picture at the encoder's size."""

import base64
from pathlib import Path
from xml.etree.ElementTree import Element

from driftsight.reports.page import facts, tag, write_page
from driftsight.service.capture.findings import Finding
from driftsight.service.capture.pictures import png_bytes
from driftsight.service.capture.wording import facts_of


def write_findings(path: Path, summary: str, findings: list[Finding]) -> None:
    note = tag("p", f"{summary} Pictures are shown as the encoder gets them.", class_="note")
    write_page(path, "What the messages hold", note, *map(_section, findings))


def _section(finding: Finding) -> Element:
    parts = [facts(facts_of(finding))]
    if finding.pixels is not None:
        source = "data:image/png;base64," + base64.b64encode(png_bytes(finding.pixels)).decode()
        parts.insert(0, tag("img", src=source, alt="The frame as the encoder gets it"))
    title = tag("h2", f"{finding.status.capitalize()} {finding.id}")
    return tag("section", title, tag("div", *parts, class_="sample"))
