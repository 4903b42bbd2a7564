"""A footage's pictures at the model's size, and the model's scores for them."""

import math

import numpy as np
import torch

from driftsight.detectors.arrays import Floats
from driftsight.errors import naming
from driftsight.features.decoding import Pixels
from driftsight.models.in_threads import in_threads
from driftsight.models.road.footage import Footage
from driftsight.models.road.learning.network import RoadModel
from driftsight.models.road.pictures import road_picture
from driftsight.models.road.presets import BRIGHTEST
from driftsight.models.road.timeline import Indices, histories
from driftsight.models.training.hardware import CACHE_BYTES, best_device
from driftsight.monitor.results import Progress

BATCH = 32


class Pictures:
    """Held in memory if they fit, and else read each time. A bad file stops the job before it starts."""

    def __init__(self, footage: Footage, size: tuple[int, int], progress: Progress) -> None:
        self._paths, self._size = footage.paths, size
        shape = (len(footage), size[1], size[0], 3)
        self.held = np.empty(shape, np.uint8) if math.prod(shape) <= CACHE_BYTES else None
        # If `road prepare` let brighter frames through, so must a stream.
        self.brightest = float(BRIGHTEST)
        for frame, pixels in enumerate(
            in_threads(self._read, range(len(footage)), "Reading frames", progress)
        ):
            self.brightest = max(self.brightest, float(pixels.mean()))
            if self.held is not None:
                self.held[frame] = pixels

    def __getitem__(self, frames: Indices) -> Pixels:
        return np.stack([self._read(frame) for frame in frames]) if self.held is None else self.held[frames]

    def _read(self, frame: int) -> Pixels:
        with naming(self._paths[frame]):
            return road_picture(self._paths[frame], self._size)


@torch.no_grad()
def scores(model: RoadModel, pictures: Pictures, frames: Indices, run: Indices, progress: Progress) -> Floats:
    """The chance of a wet road in each of `frames`, which must be whole runs."""
    device = best_device()
    model.eval().to(device)
    batches = np.split(frames, range(BATCH, len(frames), BATCH))
    read = in_threads(pictures.__getitem__, batches, "Scoring frames", progress)
    features = torch.cat([model.encode(torch.from_numpy(pixels).to(device)) for pixels in read])
    sequences = torch.split(torch.from_numpy(histories(run[frames], model.design.length)), BATCH**2)
    return torch.cat([model.judge(features[rows]) for rows in sequences]).cpu().double().sigmoid().numpy()
