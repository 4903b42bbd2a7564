"""One pass of training on a footage, of each kind that the curriculum has."""

import hashlib
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from accelerate.utils import broadcast_object_list

from driftsight.detectors.arrays import Floats
from driftsight.features.cpus import available_cpus
from driftsight.models.road.footage import DRY, TRAIN, VALIDATION, WET, Footage
from driftsight.models.road.learning.examples import Clips, Tuples
from driftsight.models.road.learning.network import RoadModel
from driftsight.models.road.learning.pictures import Pictures, scores
from driftsight.models.road.learning.tasks import Ordering, Wetness
from driftsight.models.road.pace import question_paces
from driftsight.models.road.presets import Preset, Stage
from driftsight.models.road.timeline import LONGEST_GAP_STEPS, Flags, runs, usual_step
from driftsight.models.training.loop import train
from driftsight.models.training.task import Job, Schedule, Task, files_id
from driftsight.monitor.results import Progress

MOST_VALIDATION_TUPLES = 200

# Each frame's label, and its weight in the loss.
Targets = tuple[np.ndarray, Floats]
# Makes the model that a lesson starts from. It is called once the seed is set.
Start = Callable[[], RoadModel]


class Lessons:
    """Each keeps its checkpoint in `work`, so a resumed run passes quickly over those that ended."""

    def __init__(self, footage: Footage, preset: Preset, seed: int, work: Path, progress: Progress) -> None:
        self.footage, self.step = footage, usual_step(footage.sites, footage.times)
        self._preset, self._seed, self._work, self._progress = preset, seed, work, progress
        self.run = runs(
            np.char.add(footage.sites, footage.splits), footage.times, LONGEST_GAP_STEPS * self.step
        )
        question_paces(footage, self.step, progress)
        self._pictures = Pictures(footage, preset.size, progress)
        self.brightest = self._pictures.brightest
        self._footage_id = f"{preset} {files_id(footage.paths)} {_digest(footage.times, footage.splits)}"

    def scores(self, model: RoadModel, chosen: Flags) -> Floats:
        """NaN for the frames that are not chosen."""
        found = np.full(len(chosen), np.nan)
        found[chosen] = scores(model, self._pictures, np.flatnonzero(chosen), self.run, self._progress)
        # Processes that differed by a rounding could choose different steps, and wait for each other forever.
        shared: Floats = broadcast_object_list([found])[0]
        return shared

    def ordering(self, name: str, start: Start) -> RoadModel:
        examples, validation = (
            Tuples(self._pictures, self.footage, np.flatnonzero(self.footage.splits == split), self._seed)
            for split in (TRAIN, VALIDATION)
        )
        sample = [
            validation[at] for at in range(0, len(validation), 1 + len(validation) // MOST_VALIDATION_TUPLES)
        ]
        job = Job(
            lambda: Ordering(start(), self._preset.augmentation),
            examples,
            sample,
            self._schedule(self._preset.pretraining, name),
            self._footage_id,
            self._readers,
        )
        return self._train(name, job)

    def wetness(
        self, name: str, start: Start, stage: Stage, targets: Targets, frozen: bool = False
    ) -> RoadModel:
        (labels, weights), splits, length = targets, self.footage.splits, start().design.length
        weights, judged = weights * (splits == TRAIN), self._preset.judged if length > 1 else 1
        counts = torch.tensor([weights[labels == label].sum() for label in (DRY, WET)])

        def make_task() -> Task:
            return Wetness(start(), self._preset.augmentation, counts, frozen)

        job = Job(
            make_task,
            Clips(self._pictures, self.run, labels, weights, length, judged),
            Clips(
                self._pictures, self.run, self.footage.labels, 1.0 * (splits == VALIDATION), length, judged
            ),
            self._schedule(stage, name),
            f"{self._footage_id} {_digest(labels, weights)}",
            self._readers,
        )
        return self._train(name, job)

    @property
    def _readers(self) -> int:
        return available_cpus() if self._pictures.held is None else 0

    def _schedule(self, stage: Stage, name: str) -> Schedule:
        seed = int(_digest(np.array(f"{self._seed} {name}"))[:8], 16)
        return Schedule(stage.epochs, stage.batch, stage.rate, examples=stage.examples, seed=seed)

    def _train(self, name: str, job: Job) -> RoadModel:
        self._progress.tell(f"Training: {name}")
        model = train(
            job, self._work / f"{name}.safetensors", self._progress, keep_checkpoint=True
        ).task.model
        assert isinstance(model, RoadModel)
        return model


def _digest(*arrays: np.ndarray) -> str:
    return hashlib.sha256(b"".join(array.tobytes() for array in arrays)).hexdigest()
