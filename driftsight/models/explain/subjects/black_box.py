"""An ONNX classifier, of which only the answers are read."""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from driftsight.errors import DriftsightError, first_line
from driftsight.features.encoder import PIXELS
from driftsight.features.graphs.image_input import ImageInput
from driftsight.features.graphs.prepare import load_model
from driftsight.features.runtime import open_session
from driftsight.models.explain.subject import Subject, are_probabilities, probes, scaling_caveat, two_sided
from driftsight.settings import EncoderOptions

_KEEP_VALUES = (
    "Identity",
    "Cast",
    "Reshape",
    "Flatten",
    "Squeeze",
    "Unsqueeze",
    "QuantizeLinear",
    "DequantizeLinear",
)
_FLOATS = ("tensor(float", "tensor(double")


def from_onnx(path: Path, options: EncoderOptions) -> Subject:
    box = _BlackBox(path, options)
    labels = [str(number) for number in range(max(box.width, 2))]
    multi_label = box.last_step == "Sigmoid" and box.width > 1
    caveat = scaling_caveat(str(path), box.image.scaling(options), options)
    return Subject(str(path), box.image.size, labels, box, multi_label=multi_label, caveat=caveat)


class _BlackBox:
    def __init__(self, path: Path, options: EncoderOptions) -> None:
        model = load_model(path)
        self._path, self.image = path, ImageInput.of(model, options.size)
        self.image.feed_from_pixels(model, options)
        self._session = open_session(model.SerializeToString())
        floats = [out.name for out in self._session.get_outputs() if out.type.startswith(_FLOATS)]
        if not floats:
            raise DriftsightError(f"{path} gives no scores, and a bare label is too little to explain.")
        self._output = floats[0]
        made_by = {name: node for node in model.graph.node for name in node.output}
        last = made_by.get(self._output)
        quantised = False
        while last and last.op_type in _KEEP_VALUES:
            quantised |= last.op_type == "QuantizeLinear"
            last = made_by.get(last.input[0])
        self.last_step = last.op_type if last else None
        answers = self._answers(probes(self.image.size))
        self.width = answers.shape[1]
        # The classes that 8 bits round to 0 share half a step, or their log-odds would swamp the map.
        self._least = 1 / 512 / self.width if quantised else 1e-38
        if self.last_step != "Sigmoid" and are_probabilities(answers):
            self.last_step = "Softmax"

    def __call__(self, pictures: Tensor) -> Tensor:
        scores = self._answers(pictures)
        if self.last_step == "Softmax":
            scores = scores.clamp(min=self._least).log()
        elif self.last_step == "Sigmoid":
            scores = scores.logit(eps=max(self._least, 1e-7))
        return two_sided(scores).float()

    def _answers(self, pictures: Tensor) -> Tensor:
        pixels = (255 * pictures).round().byte().permute(0, 2, 3, 1).numpy()
        # One at a time: it is no slower on one thread, and many exports have a batch of one traced in.
        return torch.tensor(np.stack([self._scores(picture) for picture in pixels]), dtype=torch.float64)

    def _scores(self, picture: np.ndarray) -> np.ndarray:
        batch = np.stack([picture] * (self.image.fixed_batch or 1))
        try:
            [scores] = self._session.run([self._output], {PIXELS: batch})
        except Exception as error:  # Its errors share no base class.
            raise DriftsightError(
                f"{self._path} does not run on a picture alone: {first_line(error)}"
            ) from None
        scores = scores.reshape(len(batch), -1)[0] if scores.ndim < 2 else scores[0]
        if scores.squeeze().ndim > 1:
            raise DriftsightError(f"{self._path} is no classifier: it gives {scores.shape} per picture.")
        return np.ravel(scores)
