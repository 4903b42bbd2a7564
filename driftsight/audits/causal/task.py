"""The task's direction, and the shifts and selection biases to expect.

After Castro, Walker and Glocker, "Causality matters in medical imaging" (2020).
"""

from dataclasses import dataclass
from itertools import combinations
from typing import Literal

import networkx as nx

from driftsight.audits.causal.graph import Graph, separator

Direction = Literal["causal", "anticausal", "confounded", "unrelated"]
Shift = Literal["population", "annotation", "prevalence", "manifestation", "acquisition", "selection"]
_USUAL: dict[Direction, tuple[Shift, ...]] = {
    "causal": ("population", "annotation", "acquisition"),
    "anticausal": ("prevalence", "manifestation", "acquisition"),
    "confounded": ("population", "prevalence", "acquisition"),
    "unrelated": (),
}


@dataclass(frozen=True)
class Selection:
    name: str
    depends_on: list[str]
    # Pairs that are independent in the world, but not among the rows that were kept.
    links: list[tuple[str, str]]
    # With these as further inputs, the kept rows teach the true P(target | input). None if none will do.
    harmless_given: list[str] | None


def direction(graph: Graph, target: str) -> Direction:
    if graph.leads_to(graph.input, target):
        return "causal"
    if graph.leads_to(target, graph.input):
        return "anticausal"
    return "unrelated" if nx.is_d_separator(graph.arrows, graph.input, target, set()) else "confounded"


def shifts(graph: Graph) -> dict[Shift, list[str]]:
    """The variables through which each kind enters. With no domain variable, the direction's usual kinds."""
    domains, task = graph.of_kind("domain"), direction(graph, graph.target)
    found: dict[Shift, set[str]] = {} if domains else {kind: set() for kind in _USUAL[task]}
    # What the input is a picture of, if the graph names it.
    subject = graph.truth or ("" if task == "causal" else graph.target)
    for domain in graph.in_order(domains):
        for name in graph.arrows.successors(domain):
            for kind in _shifts_through(graph, name, subject):
                found.setdefault(kind, set()).add(name)
        if captured := nx.descendants(graph.arrows, domain) & set(graph.acquisition):
            found.setdefault("acquisition", set()).update(captured)
    if biased := {name for name in graph.of_kind("selection") if graph.arrows.in_degree(name)}:
        found["selection"] = biased
    return {kind: graph.in_order(names) for kind, names in found.items()}


def _shifts_through(graph: Graph, name: str, subject: str) -> list[Shift]:
    shows = name not in (graph.input, *graph.acquisition) and graph.leads_to(name, graph.input, (subject,))
    follows_subject = graph.leads_to(subject, name)
    applies: dict[Shift, bool] = {
        "population": shows and not follows_subject,
        "annotation": graph.leads_to(name, graph.target, avoiding=(graph.input, subject)),
        "prevalence": graph.leads_to(name, subject),
        "manifestation": shows and follows_subject,
        "acquisition": name == graph.input,
    }
    return [kind for kind, holds in applies.items() if holds]


def selections(graph: Graph) -> list[Selection]:
    arrows, selectors = graph.arrows, graph.of_kind("selection")
    # Nothing that follows from the target is known when the model runs, but for the input.
    usable = graph.of_kind("observed", "domain") - nx.descendants(arrows, graph.target)
    found = []
    for name in graph.in_order(selectors):
        links = [
            (one, other)
            for one, other in combinations(graph.in_order(nx.ancestors(arrows, name) - selectors), 2)
            if nx.is_d_separator(arrows, one, other, set())
        ]
        given = separator(arrows, name, graph.target, usable, {graph.input})
        parents = graph.in_order(set(arrows.predecessors(name)))
        found.append(Selection(name, parents, links, None if given is None else graph.in_order(given)))
    return found
