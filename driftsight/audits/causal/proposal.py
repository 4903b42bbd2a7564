"""A better split or weights for a table, and what they would achieve."""

import csv
import io
import re
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from driftsight.audits.causal import weights as weighting
from driftsight.audits.causal.balance import Balance, balance
from driftsight.audits.causal.columns import NUMBER, Floats
from driftsight.audits.causal.graph import Graph
from driftsight.audits.causal.metadata import TEST, TRAIN, Metadata, split_column
from driftsight.audits.causal.splitting import stratified_split
from driftsight.audits.causal.task import direction
from driftsight.errors import DriftsightError
from driftsight.features.tables import Table
from driftsight.files import atomic_write

TEST_SHARE = 0.2
# Where semicolons separate cells, a formula could start after one.
_FORMULA = re.compile(r"(^|;)(?=\s*[=+@-])")


@dataclass(frozen=True)
class Proposal:
    kind: str
    column: str
    # One for each row of the table.
    cells: list[str]
    balance: Balance | None
    # Of weights: the variables that they were fitted to, and how many rows they are worth.
    variables: list[str] = field(default_factory=list)
    effective_rows: int | None = None
    largest_weight: float | None = None
    # How much each variable says of the target in the training rows, before and after.
    associations: dict[str, tuple[float, float]] = field(default_factory=dict)


def propose_split(graph: Graph, metadata: Metadata, test_share: float | None, seed: int) -> Proposal:
    """Unless a share is given, a split that exists lends its sides and their sizes."""
    if test_share is None and (old := metadata.split):
        shares = {side: float(np.mean(old.codes[old.known] == code)) for code, side in enumerate(old.levels)}
    else:
        shares = {TRAIN: 1 - (test_share or TEST_SHARE), TEST: test_share or TEST_SHARE}
    split = stratified_split(metadata, graph.target, shares, seed)
    cells = [split.levels[code] for code in split.codes]
    return Proposal("split", split_column(graph), cells, balance(metadata, split))


def propose_weights(graph: Graph, metadata: Metadata) -> Proposal:
    """Makes the training rows resemble the test rows, or all the others if no side has that name."""
    if (split := metadata.split) is None:
        raise DriftsightError(f"Weights need a column {split_column(graph)!r} with train and test rows.")
    train = split.codes == split.levels.index(TRAIN)
    test = split.codes == split.levels.index(TEST) if TEST in split.levels else split.known & ~train
    # In a causal task, to match the labels too would bend P(target | input) towards the test set's answers.
    causal = direction(graph, graph.target) == "causal"
    names = [name for name in metadata.factors if not (causal and graph.leads_to(graph.target, name))]
    names = [name for name in names if weighting.can_match(metadata.factors[name], train, test)]
    weights = weighting.matching_weights([metadata.factors[name] for name in names], train, test)
    return _weighted("weights", metadata, names, weights, weights[train], {})


def propose_deconfounding(graph: Graph, metadata: Metadata, confounders: set[str]) -> Proposal:
    factors, split = metadata.factors, metadata.split
    names = graph.in_order(confounders & factors.keys() - {graph.target})
    if graph.target not in factors or not names:
        raise DriftsightError(
            f"To deconfound, the table needs {graph.target!r} and a variable to adjust for."
        )
    train = split.codes == split.levels.index(TRAIN) if split else np.ones(len(metadata.groups), dtype=bool)
    target = factors[graph.target]
    if not (train & target.known).any():
        raise DriftsightError(f"No training row has a value for {graph.target!r}.")
    weights = weighting.deconfounding_weights(target, [factors[name] for name in names], train)
    associations = {
        name: (
            weighting.association(target, factors[name], train.astype(float)),
            weighting.association(target, factors[name], train * weights),
        )
        for name in names
    }
    return _weighted("deconfound", metadata, names, weights, weights[train], associations)


def _weighted(
    kind: str,
    metadata: Metadata,
    names: list[str],
    weights: Floats,
    in_training: Floats,
    associations: dict[str, tuple[float, float]],
) -> Proposal:
    after = balance(metadata, metadata.split, weights) if metadata.split else None
    cells, worth = [f"{weight:.5g}" for weight in weights], weighting.effective_rows(in_training)
    return Proposal(kind, "weight", cells, after, names, worth, float(in_training.max()), associations)


def write_proposal(proposal: Proposal, table: Table, path: Path) -> None:
    """The whole table, with one more column. One that has its name already is kept as `former_NAME`."""
    kept, former = [name for name in table.header if name], proposal.column
    if len(set(kept)) < len(kept) or any(row.get("") for row in table.rows.values()):
        raise DriftsightError("To be written out again, each of the table's columns needs a name of its own.")
    while former in kept:
        former = f"former_{former}"
    writer = csv.writer(text := io.StringIO(), lineterminator="\n")
    writer.writerow(
        map(_inert, [*(former if name == proposal.column else name for name in kept), proposal.column])
    )
    for row, cell in zip(table.rows.values(), proposal.cells, strict=True):
        writer.writerow([*(_inert(row.get(name, ""), is_path=name == "path") for name in kept), _inert(cell)])
    with atomic_write(path) as file:
        file.write(text.getvalue().encode())


def _inert(cell: str, is_path: bool = False) -> str:
    """So that a spreadsheet does not run it. A path still names its file.

    >>> print(*map(_inert, ["=1+1", "-1.5", "-", "a;@b"]), _inert("@a.jpg", is_path=True))
    '=1+1 -1.5 - a;'@b ./@a.jpg
    """
    if cell == "-" or NUMBER.fullmatch(cell):
        return cell
    return _FORMULA.sub(r"\1'", f"./{cell}" if is_path and _FORMULA.match(cell) else cell)
