import json
from pathlib import Path

import numpy as np
import torch

from driftsight.models.segmentation.network import Segmenter
from driftsight.models.segmentation.pages import Page
from driftsight.models.training.export import export_onnx
from driftsight.synthetic.invoices import invoice


def export(model: Segmenter, path: Path) -> float:
    """The input is uint8, so the graph holds its own scaling and `fit` needs no settings for it."""
    pages = (Page(made.image, made.mask, made.text) for made in map(invoice, range(2)))
    images, texts, _ = zip(*(page.resized(model.design.size) for page in pages), strict=True)
    inputs = {"image": torch.from_numpy(np.stack(images))}
    if model.design.uses_text:
        inputs["text"] = torch.from_numpy(np.stack(texts))
    return export_onnx(model.cpu(), inputs, ["logits"], {"classes": json.dumps(model.design.classes)}, path)
