"""A model's score for each frame, and the CSV file that holds them."""

import csv
import io
import math
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from driftsight.detectors.arrays import Floats
from driftsight.errors import DriftsightError
from driftsight.features.tables import Table, read_table
from driftsight.files import atomic_write
from driftsight.models.road.clocks import parse_zoned_times, spell_time
from driftsight.models.road.evaluation.matching import Spans
from driftsight.models.road.footage import DRY, UNLABELLED, WET
from driftsight.models.road.labels import parse_labels
from driftsight.models.road.manifest import _ALIASES, _check_sites, _column, _filled_column
from driftsight.models.road.timeline import Flags, Indices, longest_gaps, runs

COLUMNS = ("site", "time", "label", "score")
LABEL_NAMES = {WET: "wet", DRY: "dry", UNLABELLED: ""}
HOUR, DAY = 3600, 86400
# However seldom a camera takes frames, no event lasts through a night.
LONGEST_GAP = 4 * HOUR
LARGEST_SCORE = 1e100
_ADVICE = "Predictions need site, time, label and score."


@dataclass(frozen=True)
class Predictions:
    """The arrays are those of `Footage`, sorted alike. A higher score means wetter."""

    sites: NDArray[np.str_]
    times: Floats
    offsets: Floats
    labels: NDArray[np.int8]
    scores: Floats

    def __len__(self) -> int:
        return len(self.times)

    def __getitem__(self, chosen: Flags | Indices | slice) -> Self:
        return type(self)(*(getattr(self, field.name)[chosen] for field in fields(self)))

    @cached_property
    def labelled(self) -> Self:
        return self[self.labels != UNLABELLED]

    @cached_property
    def wet(self) -> Flags:
        return np.equal(self.labels, WET)

    @cached_property
    def runs(self) -> Indices:
        return runs(self.sites, self.times, np.minimum(longest_gaps(self.sites, self.times), LONGEST_GAP))

    @cached_property
    def true_events(self) -> Spans:
        return Spans.of(self.wet, self.runs)

    @property
    def local_times(self) -> Floats:
        return self.times + self.offsets

    def periods(self, seconds: float) -> Indices:
        """Numbers each site's days, or hours, by its own clock."""
        period = self.local_times // seconds
        return np.cumsum(np.r_[False, (period[1:] != period[:-1]) | (self.sites[1:] != self.sites[:-1])])


def read_predictions(path: Path) -> Predictions:
    table = read_table(path, COLUMNS, advice=_ADVICE, aliases={name: _ALIASES[name] for name in COLUMNS[:3]})
    try:
        return _parse(table)
    except DriftsightError as error:
        raise DriftsightError(f"{path}: {error}") from None


def write_predictions(predictions: Predictions, path: Path) -> None:
    times = map(spell_time, predictions.times.tolist(), predictions.offsets.tolist())
    labels = map(LABEL_NAMES.get, predictions.labels.tolist())
    text = io.StringIO()
    rows = zip(predictions.sites, times, labels, predictions.scores.tolist(), strict=True)
    csv.writer(text, lineterminator="\n").writerows([COLUMNS, *rows])
    with atomic_write(path) as file:
        file.write(text.getvalue().encode())


def _parse(table: Table) -> Predictions:
    if not table.rows:
        raise DriftsightError("it lists no frames.")
    sites = _filled_column(table, "site")
    _check_sites(sites, None)
    unsorted = Predictions(
        np.array(list(sites.values())),
        *parse_zoned_times(_filled_column(table, "time")),
        parse_labels(_column(table, "label")),
        np.array([_score(*entry) for entry in _filled_column(table, "score").items()]),
    )
    return unsorted[np.lexsort((unsorted.times, unsorted.sites))]


def _score(line: int, cell: str) -> float:
    try:
        score = float(cell.replace(",", "."))
    except ValueError:
        score = math.nan
    if not abs(score) < LARGEST_SCORE:
        raise DriftsightError(f"line {line}: the score {cell!r} is not a finite number.")
    return score
