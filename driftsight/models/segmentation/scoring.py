"""Predictions at a page's own size, and their intersection over union."""

from collections.abc import Iterable, Iterator
from itertools import islice

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from driftsight.detectors.arrays import Floats
from driftsight.models.segmentation.network import Segmenter
from driftsight.models.segmentation.pages import UNLABELLED, Page
from driftsight.models.training.hardware import best_device

BATCH = 4

Counts = NDArray[np.int64]


def predictions(model: Segmenter, pages: Iterable[Page]) -> Iterator[tuple[Page, Tensor]]:
    """Each page with the class of each of its pixels."""
    device, remaining = best_device(), iter(pages)
    model.eval().to(device)
    while batch := list(islice(remaining, BATCH)):
        images, texts, _ = zip(*(page.resized(model.design.size) for page in batch), strict=True)
        with torch.no_grad():
            logits = model(*(torch.from_numpy(np.stack(part)).to(device) for part in (images, texts)))
        for page, own in zip(batch, logits, strict=True):
            yield page, _likeliest(own, page.mask.shape).cpu()


def confusions(model: Segmenter, pages: Iterable[Page]) -> Counts:
    classes = len(model.design.classes)
    return np.stack(
        [confusion(torch.tensor(page.mask), found, classes) for page, found in predictions(model, pages)]
    )


def confusion(truth: Tensor, predicted: Tensor, classes: int) -> Tensor:
    """Pixels by their true class and their predicted one."""
    pairs = truth.flatten().int() * classes + predicted.flatten().int()
    return torch.bincount(pairs, minlength=(UNLABELLED + 1) * classes)[: classes**2].reshape(classes, classes)


def class_iou(counts: Counts) -> Floats:
    """NaN for a class that is neither there nor predicted.

    >>> class_iou(np.array([[6, 2, 0], [0, 2, 0], [0, 0, 0]])).tolist()
    [0.75, 0.5, nan]
    """
    shared = np.diagonal(counts, axis1=-2, axis2=-1)
    with np.errstate(invalid="ignore"):
        return np.asarray(shared / (counts.sum(axis=-1) + counts.sum(axis=-2) - shared))


def mean_iou(by_class: Floats) -> Floats:
    return np.asarray(np.ma.masked_invalid(by_class).mean(axis=-1, keepdims=True).filled(np.nan)[..., 0])


def page_iou(counts: Counts) -> Floats:
    return mean_iou(class_iou(counts))


def _likeliest(logits: Tensor, shape: tuple[int, ...]) -> Tensor:
    """Class by class, since a large scan's logits would take gigabytes all at once."""
    best = torch.full(shape, -torch.inf, device=logits.device)
    classes = torch.zeros(shape, dtype=torch.uint8, device=logits.device)
    for index, small in enumerate(logits.contiguous()):
        large = functional.interpolate(small[None, None], shape, mode="bilinear")[0, 0]
        classes = torch.maximum(classes, (large > best).to(torch.uint8) * index)
        best = torch.maximum(best, large)
    return classes
