"""All that a run needs to go on after its last whole epoch."""

import hashlib
import math
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from pydantic import BaseModel
from safetensors.torch import save
from torch import Tensor, empty_like
from torch.optim import Optimizer

from driftsight.errors import DriftsightError
from driftsight.models.training.storage import read_tensors, write_tensors
from driftsight.models.training.task import Job, Task

KIND = "checkpoint"


class Epoch(BaseModel):
    loss: float
    score: float


class History(BaseModel):
    run: str
    epochs: list[Epoch] = []

    @property
    def best(self) -> int:
        """The index of the first epoch with the best score."""
        return max(range(len(self.epochs)), key=lambda at: self.epochs[at].score, default=-1)

    @property
    def best_score(self) -> float:
        return self.epochs[self.best].score if self.epochs else math.nan

    @property
    def epochs_since_best(self) -> int:
        return len(self.epochs) - 1 - self.best


@dataclass
class Checkpoint:
    history: History
    # Named `last/WEIGHT`, `best/WEIGHT` and `optimiser/PARAMETER/MOMENT`.
    tensors: dict[str, Tensor] = field(default_factory=dict)

    @classmethod
    def open(cls, path: Path, job: Job, task: Task) -> Self:
        """The run's own checkpoint, or an empty one. `task` must still have its first weights."""
        run = hashlib.sha256(f"{job.schedule} {job.data_id} {task.model.design!r}".encode())
        run.update(save({name: weight.cpu().contiguous() for name, weight in task.state_dict().items()}))
        if not path.exists():
            return cls(History(run=run.hexdigest()))
        description, tensors = read_tensors(path, KIND)
        if (history := History.model_validate_json(description)).run != run.hexdigest():
            raise DriftsightError(
                f"{path} is from an unfinished run with other data or settings. "
                "Repeat that command to finish it, delete the file, or name another --out."
            )
        return cls(history, tensors)

    def save(self, path: Path) -> None:
        write_tensors(path, KIND, self.history.model_dump_json(), self.tensors)

    def record(self, epoch: Epoch, task: Task, optimiser: Optimizer) -> None:
        self.history.epochs.append(epoch)
        self._put("last", task.state_dict())
        if not self.history.epochs_since_best:
            self._put("best", task.state_dict())
        for index, moments in optimiser.state_dict()["state"].items():
            self._put(f"optimiser/{index}", moments)

    def restore(self, task: Task, optimiser: Optimizer) -> None:
        task.load_state_dict(self.part("last"))
        state = optimiser.state_dict()
        weights = (weight for group in optimiser.param_groups for weight in group["params"])
        moments = {
            index: {name: _laid_out_like(weight, moment) for name, moment in found.items()}
            for index, weight in enumerate(weights)
            if (found := self.part(f"optimiser/{index}"))
        }
        optimiser.load_state_dict(state | {"state": moments})

    def part(self, prefix: str) -> dict[str, Tensor]:
        named = self.tensors.items()
        return {name[len(prefix) + 1 :]: tensor for name, tensor in named if name.startswith(f"{prefix}/")}

    def _put(self, prefix: str, tensors: dict[str, Tensor]) -> None:
        self.tensors |= {f"{prefix}/{name}": tensor.to("cpu", copy=True) for name, tensor in tensors.items()}


def _laid_out_like(weight: Tensor, moment: Tensor) -> Tensor:
    """The fused optimiser pairs them by their places in memory, and a file keeps no channels-last layout."""
    return empty_like(weight).copy_(moment) if moment.shape == weight.shape else moment


def checkpoint_path(model: Path) -> Path:
    return model.with_name(f"{model.name}.checkpoint")
