from pathlib import Path

from driftsight.models.segmentation.network import Segmenter
from driftsight.models.training.storage import load_model


def load(path: Path) -> Segmenter:
    return load_model(path, Segmenter)
