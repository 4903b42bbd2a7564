"""Holds a graph against a table: the independences that it implies, and the arrows that it claims."""

from dataclasses import dataclass
from itertools import combinations

import networkx as nx
import numpy as np

from driftsight.audits.causal.dependence import dependence
from driftsight.audits.causal.graph import Graph, separator
from driftsight.audits.causal.metadata import Metadata

FALSE_ALARM_RATE, LEAST_EFFECT = 0.05, 0.1
# For a dependence that is clear and large, one that is clear but small, and one that chance explains.
_OF_INDEPENDENCE = ("contradicted", "slightly off", "consistent")
_OF_ARROW = ("borne out", "weak", "not seen")
# Two variables, and what separates them.
_Claim = tuple[str, str, set[str] | None]


@dataclass(frozen=True)
class Check:
    one: str
    other: str
    given: list[str]
    verdict: str = "untestable"
    effect: float | None = None
    # With Holm's correction.
    p_value: float | None = None
    rows: int = 0


def check_independences(graph: Graph, metadata: Metadata) -> list[Check]:
    """One for each pair of columns that the other columns can separate."""
    claims = [_claim(graph, graph.arrows, metadata, *pair) for pair in combinations(metadata.columns, 2)]
    return _checked(graph, metadata, [claim for claim in claims if claim[2] is not None], _OF_INDEPENDENCE)


def check_arrows(graph: Graph, metadata: Metadata) -> list[Check]:
    """An arrow is borne out if the independence that would hold without it fails."""
    claims = [
        _claim(graph, nx.restricted_view(graph.arrows, [], [arrow]), metadata, *arrow)
        for arrow in graph.arrows.edges
        if set(arrow) <= metadata.columns.keys()
    ]
    return _checked(graph, metadata, claims, _OF_ARROW)


def holm(p_values: list[float]) -> list[float]:
    """
    >>> holm([0.04, 0.01, 0.03])
    [0.06, 0.03, 0.06]
    """
    order = np.argsort(p_values)
    raised = np.maximum.accumulate(np.sort(p_values) * np.arange(len(order), 0, -1))
    return [min(float(value), 1.0) for value in raised[np.argsort(order)]]


def _claim(graph: Graph, arrows: nx.DiGraph, metadata: Metadata, one: str, other: str) -> _Claim:
    # Every row has passed every selection.
    return one, other, separator(arrows, one, other, set(metadata.columns), graph.of_kind("selection"))


def _checked(
    graph: Graph, metadata: Metadata, claims: list[_Claim], verdicts: tuple[str, ...]
) -> list[Check]:
    columns, measured, checks = metadata.columns, {}, []
    for one, other, given in claims:
        conditions = [columns[name] for name in graph.in_order(given or set())]
        if given is not None and (
            found := dependence(columns[one], columns[other], conditions, metadata.groups)
        ):
            measured[one, other] = found
    corrected = dict(zip(measured, holm([found.p_value for found in measured.values()]), strict=True))
    for one, other, given in claims:
        names = graph.in_order(given or set())
        if found := measured.get((one, other)):
            p_value = corrected[one, other]
            verdict = verdicts[2 if p_value > FALSE_ALARM_RATE else int(found.effect < LEAST_EFFECT)]
            checks.append(Check(one, other, names, verdict, found.effect, p_value, found.rows))
        else:
            checks.append(Check(one, other, names))
    return sorted(
        checks, key=lambda check: ((*verdicts, "untestable").index(check.verdict), -(check.effect or 0))
    )
