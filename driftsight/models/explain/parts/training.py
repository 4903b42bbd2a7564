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
from driftsight.models.explain.parts.cleaning import without_outliers
from driftsight.models.explain.parts.examples import BACKGROUND, Example
from driftsight.models.explain.parts.f1 import calibrated_f1
from driftsight.models.explain.parts.frozen import FrozenFeatures
from driftsight.models.explain.parts.splits import TEST, TRAINING, VALIDATION, split_by_photo
from driftsight.models.training.loop import train
from driftsight.models.training.task import Job, Schedule
from driftsight.monitor.results import Progress

Indices = NDArray[np.int64]

FEWEST_PHOTOS = 10
EPOCHS, BATCH, WEIGHT_DECAY = 8, 32, 0.1
# Shared among the channels, since a step moves each weight alike. ResNet-18 gets 0.001.
RATE = 0.768
# So that a few dozen examples still get enough steps.
FEWEST_IN_EPOCH = 1024


def train_parts(
    frozen: FrozenFeatures,
    examples: Sequence[Example],
    progress: Progress,
    outliers: float = 0,
    seed: int = 0,
) -> PartClassifier:
    """Learns twice: without the test photos, to measure each part's F1 on them, and then with them."""
    names = _learnable(examples, progress)
    examples = [each for each in examples if each.part in (*names, BACKGROUND)]
    splits = split_by_photo([each.photo for each in examples], [each.part for each in examples], seed)
    training, validation, test = (
        [each for each, dealt in zip(examples, splits, strict=True) if dealt == split]
        for split in (TRAINING, VALIDATION, TEST)
    )
    design = PartsDesign(
        model=frozen.subject.name,
        fingerprint=frozen.fingerprint,
        layers=frozen.layers,
        channels=examples[0].points.shape[1],
        parts=[Part(name=name) for name in names],
    )
    # The test keeps its outliers: to take hard examples from it would flatter the F1.
    truth, named = truth_and_named(
        _learn(design, _cleaned(training, names, outliers), validation, seed), test
    )
    kept = _cleaned(training + test, names, outliers)
    if outliers:
        progress.tell(f"Left out {len(training + test) - len(kept):,} examples as outliers.")
    learned, scores = Counter(each.part for each in kept), calibrated_f1(truth, named, len(names))
    design.parts = [
        Part(name=name, f1=scores[at], learned_from=learned[name], tested_on=int((truth == at).sum()))
        for at, name in enumerate(names)
    ]
    return _learn(design, kept, validation, seed)


@torch.no_grad()
def truth_and_named(classifier: PartClassifier, examples: Sequence[Example]) -> tuple[Indices, Indices]:
    names = [part.name for part in classifier.design.parts]
    points, truth = zip(*_numbered([each for each in examples if each.part in names], names), strict=True)
    return np.array(truth), classifier.name(torch.stack(points)).numpy()


def _learn(
    design: PartsDesign, training: list[Example], validation: list[Example], seed: int
) -> PartClassifier:
    names = [part.name for part in design.parts]
    spread, centre = torch.std_mean(torch.cat([each.points[::4] for each in training]).float(), 0)
    job = Job(
        # A channel that hardly varies here must not be blown up.
        lambda: PartTask(design, centre, spread + spread.mean() / 10 + 1e-6),
        _numbered(_balanced(training), names),
        _numbered([each for each in validation if each.part != BACKGROUND], names),
        Schedule(EPOCHS, BATCH, RATE / design.channels, weight_decay=WEIGHT_DECAY, seed=seed),
        data_id="",
    )
    # It takes seconds, so nothing is kept to resume from, and no file appears without its F1.
    with tempfile.TemporaryDirectory() as folder:
        classifier = train(job, Path(folder) / "parts", Progress()).task.model.cpu()
    assert isinstance(classifier, PartClassifier)
    return classifier


def _learnable(examples: Sequence[Example], progress: Progress) -> list[str]:
    shown = Counter(part for _, part in {(each.photo, each.part) for each in examples} if part != BACKGROUND)
    if rare := sorted(part for part, photos in shown.items() if photos < FEWEST_PHOTOS):
        progress.note(f"Left out, for want of {FEWEST_PHOTOS} photos each: {', '.join(rare)}.")
    if len(names := sorted(shown.keys() - rare)) < 2:
        raise DriftsightError(f"Training needs two or more parts, each in {FEWEST_PHOTOS} distinct photos.")
    return names


def _cleaned(examples: list[Example], names: list[str], share: float) -> list[Example]:
    kept = [each for each in examples if each.part == BACKGROUND]
    for name in names:
        own = [each for each in examples if each.part == name]
        means = [each.points.float().mean(0).numpy() for each in own]
        kept += [own[at] for at in without_outliers(means, share)]
    return kept


def _balanced(examples: list[Example]) -> list[Example]:
    """Repeats those of rare parts, which would otherwise seldom be named."""
    counts = Counter(each.part for each in examples)
    wanted = max(
        FEWEST_IN_EPOCH / len(counts), *(count for part, count in counts.items() if part != BACKGROUND)
    )
    return [each for each in examples for _ in range(max(round(wanted / counts[each.part]), 1))]


def _numbered(examples: Sequence[Example], names: list[str]) -> list[tuple[Tensor, int]]:
    numbers = {name: number for number, name in enumerate([*names, BACKGROUND])}
    return [(each.points, numbers[each.part]) for each in examples]
