"""A dataset's causal graph, as the user has stated it."""

from dataclasses import dataclass
from typing import Literal

import networkx as nx
from pydantic import BaseModel, ConfigDict

Kind = Literal["observed", "hidden", "selection", "domain"]


class Variable(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    kind: Kind = "observed"
    # A column's name, or a part of one, as in season(time).
    column: str = ""
    type: Literal["category", "number"] | None = None
    # If any are given, other cells count as missing.
    values: tuple[str, ...] = ()


@dataclass(frozen=True)
class Graph:
    variables: dict[str, Variable]
    arrows: nx.DiGraph
    input: str
    target: str
    title: str = ""
    # What the target stands for, where the labels are only a reading of it.
    truth: str = ""
    # The variables that say how the input was captured. Arrows alone cannot tell a scanner from a patient.
    acquisition: tuple[str, ...] = ()
    group: tuple[str, ...] = ()
    split: str = ""
    missing: tuple[str, ...] = ()

    def of_kind(self, *kinds: Kind) -> set[str]:
        return {name for name, variable in self.variables.items() if variable.kind in kinds}

    def in_order(self, names: set[str]) -> list[str]:
        return [name for name in self.variables if name in names]

    def leads_to(self, start: str, end: str, avoiding: tuple[str, ...] = ()) -> bool:
        """Whether arrows lead from `start` to `end`. A variable leads to itself."""
        rest = nx.restricted_view(self.arrows, avoiding, [])
        return start in rest and end in rest and bool(nx.has_path(rest, start, end))


def separator(arrows: nx.DiGraph, one: str, other: str, usable: set[str], fixed: set[str]) -> set[str] | None:
    """A minimal set of `usable` variables that blocks every path between two, given the `fixed` ones."""
    allowed = (usable | fixed) - {one, other}
    found = nx.find_minimal_d_separator(arrows, one, other, included=fixed, restricted=allowed)
    return None if found is None else found - fixed
