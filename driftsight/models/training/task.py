"""What a model gives the training loop."""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

from pydantic import BaseModel
from torch import Tensor, nn


class Model(nn.Module):
    """A network that its `design` alone can build again, so that its file needs no pickle."""

    kind: ClassVar[str]
    Design: ClassVar[type[BaseModel]]
    design: Any


class Task(nn.Module):
    """A model with its loss and its measure. Calling it on a batch gives the loss.

    A batch is the examples' tensors, stacked. Augment here, with torch's random numbers: the loop
    seeds them for each epoch, so a resumed run equals an unbroken one.
    """

    measure: ClassVar[str]
    model: Model

    def outcomes(self, *batch: Tensor) -> Tensor:
        """A row for each validation example."""
        raise NotImplementedError

    def score(self, outcomes: Tensor) -> float:
        """From all the rows. Larger is better."""
        raise NotImplementedError


@dataclass(frozen=True)
class Schedule:
    epochs: int
    # For each process.
    batch: int
    rate: float
    # In an epoch, drawn anew for each. None is all of them.
    examples: int | None = None
    weight_decay: float = 0.01
    seed: int = 0

    @property
    def patience(self) -> int:
        """Epochs with no better score that end a run: many, since most gain comes as the rate falls."""
        return max(3, self.epochs // 2)


@dataclass(frozen=True)
class Job:
    # Called once the seed is set.
    make_task: Callable[[], Task]
    examples: Sequence[Any]
    validation: Sequence[Any]
    schedule: Schedule
    # Any text that changes with the data, so that a checkpoint is not resumed on other data.
    data_id: str
    # Processes that read examples, for those that are not held in memory.
    readers: int = 0


def files_id(paths: Iterable[Path]) -> str:
    """By content, since a restarted job often copies its data anew."""
    digest = hashlib.sha256()
    for path in paths:
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()
