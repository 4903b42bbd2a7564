"""The page of `driftsight audit causal`."""

from pathlib import Path
from xml.etree.ElementTree import Element

from driftsight.audits.causal.audit import Audit
from driftsight.audits.causal.drawing import draw
from driftsight.audits.causal.graph import Graph
from driftsight.audits.causal.table_wording import table_sections
from driftsight.audits.causal.wording import Section, graph_sections
from driftsight.reports.page import section, table, tag, write_page

ALARMING = ("contradicted", "not seen", "unbalanced")


def sections(graph: Graph, found: Audit) -> list[Section]:
    return [*graph_sections(graph, found), *table_sections(found)]


def write_report(graph: Graph, found: Audit, path: Path) -> None:
    confounders = {name for paths in found.paths for name in paths.confounders}
    checks = found.table.arrows if found.table else []
    doubted = {(check.one, check.other) for check in checks if check.verdict in ("weak", "not seen")}
    title = f"Causal audit: {graph.title}" if graph.title else "Causal audit"
    write_page(path, title, draw(graph, confounders, doubted), *map(_section, sections(graph, found)))


def _section(part: Section) -> Element:
    facts = (element for name, text in part.facts for element in (tag("dt", name), tag("dd", text)))
    content = [tag("dl", *facts, class_="aligned")] if part.facts else []
    if part.rows:
        headers, *rows = part.rows
        marked = (
            [*cells, tag("b", last, class_="colour1") if last in ALARMING else last] for *cells, last in rows
        )
        content.append(table(headers, marked))
    return section(part.title, part.note, *content)
