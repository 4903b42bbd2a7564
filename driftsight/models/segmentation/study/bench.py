"""A segmenter with the references that `fit` makes for it, and what both find in pages."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import torch

from driftsight.features.decoding import Pixels, decode
from driftsight.models.in_threads import in_threads
from driftsight.models.segmentation.export import export
from driftsight.models.segmentation.network import Segmenter
from driftsight.models.segmentation.pages import LazyPage, Page
from driftsight.models.segmentation.scoring import BATCH, confusions, page_iou
from driftsight.models.segmentation.study.windows import Pool
from driftsight.monitor.extraction import Extractor
from driftsight.monitor.fitting import fit_reference
from driftsight.monitor.pipeline import Monitor
from driftsight.monitor.reading import read_healthy
from driftsight.monitor.reference import Reference
from driftsight.monitor.results import Progress
from driftsight.monitor.study_results import DETECTORS, POOLINGS, SETUPS, Setup
from driftsight.settings import FitOptions


class Bench:
    def __init__(
        self, model: Segmenter, healthy: Sequence[LazyPage], window: int, progress: Progress
    ) -> None:
        self._model, self._progress = model, progress
        pictures = list(
            in_threads(lambda page: self._shrunk(page()), healthy, "Making the reference", progress)
        )
        references: dict[Setup, Reference] = {}
        with TemporaryDirectory() as folder:
            progress.begin("Exporting")
            export(model, encoder := Path(folder, "segmenter.onnx"))
            for pooling in POOLINGS:
                # Left to itself, `fit` picks the precision by a timing, which no seed repeats.
                options = FitOptions(
                    encoder=str(encoder), window=window, pooling=pooling, precision="float32"
                )
                read = read_healthy(pictures, options, progress)
                for detector in DETECTORS:
                    chosen = options.model_copy(update={"detector": detector})
                    references[Setup(detector, pooling)] = fit_reference(read, chosen, progress)
        self.baselines = {setup: references[setup].contents.baseline for setup in SETUPS}
        self._extractors: dict[str, Extractor] = {
            pooling: Monitor(references[Setup("shift", pooling)]).extractor for pooling in POOLINGS
        }

    def measure(self, pages: Sequence[LazyPage], name: str) -> Pool:
        torch.set_num_threads(1)  # Each CPU has a batch of its own.
        batches = [pages[start : start + BATCH] for start in range(0, len(pages), BATCH)]
        return Pool.joined(list(in_threads(self._measure_batch, batches, name, self._progress)))

    def _measure_batch(self, batch: Sequence[LazyPage]) -> Pool:
        # Shrunk once for the segmenter and both encoders. The masks keep the page's size.
        pages = [replace(page, image=self._shrunk(page)) for page in (make() for make in batch)]
        pictures = [page.image for page in pages]
        features = {pooling: np.array(extract(pictures)) for pooling, extract in self._extractors.items()}
        return Pool(page_iou(confusions(self._model, pages)), features)

    def _shrunk(self, page: Page) -> Pixels:
        return decode(page.image, self._model.design.size)
