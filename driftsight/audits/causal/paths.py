"""What lies between a cause and its effect, and what to adjust for (Pearl's back-door criterion)."""

from collections.abc import Collection
from dataclasses import dataclass
from itertools import combinations

import networkx as nx

from driftsight.audits.causal.graph import Graph, separator

_BOTH_ENDS = object()


@dataclass(frozen=True)
class Paths:
    cause: str
    effect: str
    confounders: list[str]
    mediators: list[str]
    colliders: list[str]
    # None if no set of observed variables will do.
    adjust_for: list[str] | None
    # Looked for only when there is no back-door set.
    front_door: list[str] | None
    # With the reason for each.
    do_not_adjust_for: dict[str, str]
    # Selections that follow from the effect or a mediator, whose bias no adjustment removes.
    lasting_selections: list[str]


def paths_between(graph: Graph, cause: str, effect: str, at_hand: Collection[str] = ()) -> Paths:
    """The set to adjust for is drawn from the variables `at_hand`, if they suffice."""
    arrows, selections = graph.arrows, graph.of_kind("selection")
    observed = graph.of_kind("observed", "domain") - {cause, effect}
    downstream = nx.descendants(arrows, cause)
    carriers = downstream & (nx.ancestors(arrows, effect) | {effect})
    forbidden = carriers.union(*(nx.descendants(arrows, name) for name in carriers))
    mediators, fixed = carriers - {effect}, selections - forbidden

    # Only the causal paths are cut, so that a selection that follows from the cause still opens its paths.
    spurious = nx.restricted_view(arrows, [], [(cause, name) for name in carriers])
    adjustment = separator(spurious, cause, effect, (observed - downstream).intersection(at_hand), fixed)
    if adjustment is None:
        adjustment = separator(spurious, cause, effect, observed - downstream, fixed)
    avoid = {}
    for name in graph.in_order(observed - (adjustment or set())):
        if name in forbidden:
            avoid[name] = "a mediator" if name in mediators else f"follows from {effect} or a mediator"
        elif adjustment is not None and not nx.is_d_separator(
            spurious, cause, effect, adjustment | fixed | {name}
        ):
            avoid[name] = "opens a path through a collider"
    others = [name for name in graph.variables if name not in (cause, effect)]
    return Paths(
        cause,
        effect,
        confounders=[name for name in others if _reaches_both(arrows, name, cause, effect)],
        mediators=graph.in_order(mediators),
        colliders=[name for name in others if _collides(arrows, name, cause, effect)],
        adjust_for=None if adjustment is None else graph.in_order(adjustment),
        front_door=_front_door(graph, cause, effect, mediators & observed) if adjustment is None else None,
        do_not_adjust_for=avoid,
        lasting_selections=graph.in_order(selections & forbidden),
    )


def _reaches_both(links: nx.Graph, start: str, cause: str, effect: str) -> bool:
    """By two paths that share nothing but their start."""
    joined = links.copy()
    joined.add_edges_from([(cause, _BOTH_ENDS), (effect, _BOTH_ENDS)])
    return bool(nx.node_connectivity(joined, start, _BOTH_ENDS) == 2)


def _collides(arrows: nx.DiGraph, name: str, cause: str, effect: str) -> bool:
    """Whether two arrowheads meet here on some path between the two."""
    return arrows.in_degree(name) > 1 and _reaches_both(
        nx.Graph(_without_effects(arrows, name)), name, cause, effect
    )


def _front_door(graph: Graph, cause: str, effect: str, mediators: set[str]) -> list[str] | None:
    """One or two mediators that carry the whole effect, and are not confounded with either end."""
    selections = graph.of_kind("selection")
    if selections & nx.descendants(graph.arrows, cause):
        return None
    for size in (1, 2):
        for door in combinations(graph.in_order(mediators), size):
            if (
                not graph.leads_to(cause, effect, avoiding=door)
                and nx.is_d_separator(_without_effects(graph.arrows, cause), cause, set(door), selections)
                and nx.is_d_separator(
                    _without_effects(graph.arrows, *door), set(door), effect, selections | {cause}
                )
            ):
                return list(door)
    return None


def _without_effects(arrows: nx.DiGraph, *names: str) -> nx.DiGraph:
    return nx.restricted_view(arrows, [], list(arrows.out_edges(names)))
