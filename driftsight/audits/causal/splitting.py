"""A stratified split that keeps groups whole."""

import numpy as np
from scipy import sparse

from driftsight.audits.causal.columns import Column, combined
from driftsight.audits.causal.metadata import Metadata
from driftsight.errors import DriftsightError

_PASSES = 4


def stratified_split(metadata: Metadata, target: str, shares: dict[str, float], seed: int) -> Column:
    """Each side gets its share of every value, and of every value together with each of the target's.

    Groups go, largest first, to the side where they least raise the chi-squared distance from those shares.
    Later passes move each group again, given all the others.
    """
    counts = _cell_counts(metadata, target)
    share, rarity = np.array(list(shares.values()))[:, None], 1 / counts.sum(axis=0)
    rarity[0] *= len(metadata.factors)  # The first cell holds every row, and keeps the sides' sizes right.
    shuffled = np.random.default_rng(seed).permutation(counts.shape[0])
    order = shuffled[np.argsort(-np.bincount(metadata.groups)[shuffled], kind="stable")]
    excess, sides = np.zeros((len(share), counts.shape[1])), np.zeros(len(order), dtype=np.int64)
    for done in range(_PASSES):
        for group in order:
            span = slice(*counts.indptr[group : group + 2])
            cells, rows = counts.indices[span], counts.data[span]
            if done:
                excess[sides[group], cells] -= rows
            else:
                excess[:, cells] -= share * rows
            sides[group] = np.argmin((2 * excess[:, cells] + rows) / share @ (rows * rarity[cells]))
            excess[sides[group], cells] += rows
    if len(np.unique(sides)) < len(shares):
        raise DriftsightError(
            f"{len(order)} groups are too few to fill {' and '.join(shares)} at their shares."
        )
    return Column(list(shares), sides[metadata.groups])


def _cell_counts(metadata: Metadata, target: str) -> "sparse.csr_array[np.float64]":
    """The rows that each group has in each cell."""
    count, factors = len(metadata.groups), metadata.factors
    margins = [[], *([column.codes] for column in factors.values())]
    if target in factors:
        margins += [
            [column.codes, factors[target].codes] for name, column in factors.items() if name != target
        ]
    blocks = [
        sparse.coo_array((np.ones(count), (metadata.groups, combined(each, count)))) for each in margins
    ]
    return sparse.csr_array(sparse.hstack(blocks))
