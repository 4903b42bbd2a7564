"""From examples to a part classifier's file: split, clean, learn and test."""

import tempfile
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from driftsight.errors import DriftsightError
from driftsight.models.explain.parts.classifier import Part, PartClassifier, PartsDesign, PartTask
from driftsight.models.explain.parts.cleaning import CONTAMINATION, without_outliers
from driftsight.models.explain.parts.examples import BACKGROUND, Example
from driftsight.models.explain.parts.f1 import calibrated_f1
from driftsight.models.explain.parts.frozen import FrozenFeatures
from driftsight.models.explain.parts.splits import TEST, TRAINING, VALIDATION, split_by_photo
from driftsight.models.training.loop import train
from driftsight.models.training.task import Job, Schedule
from driftsight.monitor.results import Progress

Indices = NDArray[np.int64]

FEWEST_PHOTOS = 10
EPOCHS, BATCH, RATE, WEIGHT_DECAY = 12, 32, 0.003, 0.1
# So that a few dozen examples still get enough steps.
FEWEST_IN_EPOCH = 512


def train_parts(
    frozen: FrozenFeatures,
    examples: Sequence[Example],
    progress: Progress,
    outliers: float | None = None,
    seed: int = 0,
) -> PartClassifier:
    """Outliers leave the training split alone: to take hard examples from the test would flatter the F1."""
    names = _learnable(examples, progress)
    examples = [each for each in examples if each.part in (*names, BACKGROUND)]
    splits = split_by_photo([each.photo for each in examples], [each.part for each in examples], seed)
    training, validation, test = (
        [each for each, dealt in zip(examples, splits, strict=True) if dealt == split]
        for split in (TRAINING, VALIDATION, TEST)
    )
    training = _cleaned(training, names, CONTAMINATION if outliers is None else outliers, progress)
    learned, tested = Counter(each.part for each in training), Counter(each.part for each in test)
    points = torch.cat([each.points for each in training]).float()
    design = PartsDesign(
        model=frozen.subject.name,
        fingerprint=frozen.fingerprint,
        layers=frozen.layers,
        channels=points.shape[1],
        parts=[Part(name=name, learned_from=learned[name], tested_on=tested[name]) for name in names],
    )
    spread = points.std(0)
    job = Job(
        # A channel that hardly varies here must not be blown up.
        lambda: PartTask(design, points.mean(0), spread + spread.mean() / 10 + 1e-6),
        _numbered(training, names) * max(FEWEST_IN_EPOCH // len(training), 1),
        _numbered([each for each in validation if each.part != BACKGROUND], names),
        Schedule(EPOCHS, BATCH, RATE, weight_decay=WEIGHT_DECAY, seed=seed),
        data_id="",
    )
    # It takes seconds, so nothing is kept to resume from, and no file appears without its F1.
    with tempfile.TemporaryDirectory() as folder:
        classifier = train(job, Path(folder) / "parts", Progress()).task.model.cpu()
    assert isinstance(classifier, PartClassifier)
    for part, f1 in zip(
        design.parts, calibrated_f1(*truth_and_named(classifier, test), len(names)), strict=True
    ):
        part.f1 = float(f1)
    return classifier


@torch.no_grad()
def truth_and_named(classifier: PartClassifier, examples: Sequence[Example]) -> tuple[Indices, Indices]:
    names = [part.name for part in classifier.design.parts]
    points, truth = zip(*_numbered([each for each in examples if each.part in names], names), strict=True)
    return np.array(truth), classifier.name(torch.stack(points)).numpy()


def _learnable(examples: Sequence[Example], progress: Progress) -> list[str]:
    shown = Counter(part for _, part in {(each.photo, each.part) for each in examples} if part != BACKGROUND)
    if rare := sorted(part for part, photos in shown.items() if photos < FEWEST_PHOTOS):
        progress.note(f"Left out, for want of {FEWEST_PHOTOS} photos each: {', '.join(rare)}.")
    if len(names := sorted(shown.keys() - rare)) < 2:
        raise DriftsightError(f"Training needs two or more parts, each in {FEWEST_PHOTOS} distinct photos.")
    return names


def _cleaned(examples: list[Example], names: list[str], share: float, progress: Progress) -> list[Example]:
    kept = [each for each in examples if each.part == BACKGROUND]
    for name in names:
        own = [each for each in examples if each.part == name]
        means = [each.points.float().mean(0).numpy() for each in own]
        kept += [own[at] for at in without_outliers(means, share)]
    progress.tell(f"Left out {len(examples) - len(kept):,} training examples as outliers.")
    return kept


def _numbered(examples: Sequence[Example], names: list[str]) -> list[tuple[Tensor, int]]:
    numbers = {name: number for number, name in enumerate([*names, BACKGROUND])}
    return [(each.points, numbers[each.part]) for each in examples]
