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
from driftsight.models.explain.subject import Subject, two_sided
from driftsight.settings import EncoderOptions

_ONLY_REARRANGE = ("Identity", "Cast", "Reshape", "Flatten", "Squeeze", "Unsqueeze")
_FLOATS = ("tensor(float", "tensor(double")


def from_onnx(path: Path, options: EncoderOptions) -> Subject:
    box = _BlackBox(path, options)
    classes = box(torch.zeros(1, 3, *box.image.size[::-1])).shape[1]
    return Subject(str(path), box.image.size, [str(number) for number in range(classes)], box)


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
        while last and last.op_type in _ONLY_REARRANGE:
            last = made_by.get(last.input[0])
        self._last_step = last.op_type if last else None

    def __call__(self, pictures: Tensor) -> Tensor:
        pixels = (255 * pictures).round().byte().permute(0, 2, 3, 1).numpy()
        # One at a time: it is no slower on one thread, and many exports have a batch of one traced in.
        scores = torch.tensor(np.stack([self._scores(picture) for picture in pixels]), dtype=torch.float64)
        if self._last_step == "Softmax":
            scores = scores.clamp(min=1e-38).log()
        elif self._last_step == "Sigmoid":
            scores = scores.logit(eps=1e-7)
        return two_sided(scores).float()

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
