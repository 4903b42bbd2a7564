"""Everything that the audit finds, as one value."""

from dataclasses import asdict, dataclass, replace
from typing import Any

from driftsight.audits.causal.balance import Balance, balance
from driftsight.audits.causal.checks import Check, check_arrows, check_independences
from driftsight.audits.causal.graph import Graph
from driftsight.audits.causal.metadata import Metadata
from driftsight.audits.causal.paths import Paths, paths_between
from driftsight.audits.causal.proposal import Proposal, propose_deconfounding, propose_split, propose_weights
from driftsight.audits.causal.task import Direction, Selection, Shift, direction, selections, shifts


@dataclass(frozen=True)
class TableFindings:
    rows: int
    groups: int
    # The rows that have a value, by variable.
    known: dict[str, int]
    notes: list[str]
    independences: list[Check]
    arrows: list[Check]
    balance: Balance | None


@dataclass(frozen=True)
class Audit:
    task: Direction
    # The task, were the labels the truth itself.
    task_on_truth: Direction | None
    shifts: dict[Shift, list[str]]
    # Between the input and the target, and then the truth.
    paths: list[Paths]
    selections: list[Selection]
    table: TableFindings | None
    proposal: Proposal | None = None

    def as_json(self) -> dict[str, Any]:
        values = asdict(replace(self, proposal=self.proposal and replace(self.proposal, cells=[])))
        if self.proposal:
            del values["proposal"]["cells"]
        return values


def audit(graph: Graph, metadata: Metadata | None = None) -> Audit:
    pairs = (
        (graph.input, end) if direction(graph, end) == "causal" else (end, graph.input)
        for end in (graph.target, graph.truth)
        if end
    )
    return Audit(
        direction(graph, graph.target),
        direction(graph, graph.truth) if graph.truth else None,
        shifts(graph),
        [paths_between(graph, *pair, at_hand=metadata.columns if metadata else ()) for pair in pairs],
        selections(graph),
        _table_findings(graph, metadata) if metadata else None,
    )


def with_proposal(
    found: Audit,
    graph: Graph,
    metadata: Metadata,
    kind: str | None,
    test_share: float | None,
    seed: int,
    mix: bool = False,
) -> Audit:
    """With no `kind`, a split that exists is left alone, and gets weights."""
    if kind == "deconfound":
        confounders = {name for paths in found.paths for name in paths.adjust_for or paths.confounders}
        proposal = propose_deconfounding(graph, metadata, confounders)
    elif kind == "weights" or (kind is None and metadata.split and test_share is None and not mix):
        proposal = propose_weights(graph, metadata)
    else:
        proposal = propose_split(graph, metadata, test_share, seed, mix)
    return replace(found, proposal=proposal)


def _table_findings(graph: Graph, metadata: Metadata) -> TableFindings:
    return TableFindings(
        len(metadata.groups),
        int(metadata.groups.max()) + 1,
        {name: int(column.known.sum()) for name, column in metadata.columns.items()},
        metadata.notes,
        check_independences(graph, metadata),
        check_arrows(graph, metadata),
        balance(metadata, metadata.split) if metadata.split else None,
    )
