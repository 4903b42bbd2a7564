"""What a model gives the training loop."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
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
    # Epochs without a better score, after which training stops.
    patience: int
    weight_decay: float = 0.01
    seed: int = 0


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
