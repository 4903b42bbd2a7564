"""`fit`: from healthy frames to a reference."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from driftsight.detectors.baseline import Baseline
from driftsight.errors import BadFrameError, DriftsightError
from driftsight.features.cpus import available_cpus
from driftsight.features.decoding import Pixels, decode
from driftsight.features.embeddings import read_embeddings
from driftsight.features.encoder import Encoder
from driftsight.features.frames import Frame
from driftsight.features.graphs.prepare import prepare_graph
from driftsight.features.sources import SourceLike, open_source
from driftsight.monitor.extraction import usable_batches
from driftsight.monitor.ordering import plan_folds
from driftsight.monitor.precision import choose_precision
from driftsight.monitor.probes import make_probes
from driftsight.monitor.reference import Contents, EncoderDetails, Reference
from driftsight.monitor.results import Progress
from driftsight.monitor.windowing import Windowing
from driftsight.settings import FitOptions, validated

FEWEST_FRAMES = 20
FEWEST_WINDOWS = 2
SAMPLE_PICTURES = 32


def fit(source: SourceLike, progress: Progress | None = None, **options: Any) -> Reference:
    """Learn what healthy frames look like. The options are those of `driftsight fit`, with underscores."""
    settings, progress, opened = validated(FitOptions, options), progress or Progress(), open_source(source)
    listed = opened.in_time_order()
    _check_enough(len(listed), Windowing.plan(settings.window, listed).frames)

    if opened.embeddings is None:
        progress.begin("Preparing the encoder")
        graph, encoder, details, widths = _build_encoder(listed, settings)
        batches = list(usable_batches(encoder.encode, listed, progress))
        frames = [frame for usable, _ in batches for frame in usable]
        features = np.array([row for _, rows in batches for row in rows])
        rows = np.arange(len(frames))
    else:
        # The rows stay in the file, which may be larger than memory.
        graph, details, features, widths = b"", None, opened.embeddings, [opened.embeddings.shape[1]]
        checked = usable_batches(partial(read_embeddings, width=widths[0]), listed, progress)
        frames = [frame for usable, _ in checked for frame in usable]
        rows = np.array([frame.id for frame in frames])
    windowing = Windowing.plan(settings.window, frames)
    _check_enough(len(frames), windowing.frames)

    progress.begin("Calibrating")
    with threadpool_limits(settings.threads or available_cpus(), "blas"):
        folds, ordering = plan_folds(features, rows, frames, windowing.frames, settings)
        baseline = Baseline.fit(features, widths, folds, windowing.calibrated_sizes, settings)
    contents = Contents(
        frames=len(frames),
        windowing=windowing,
        false_alarm_rate=settings.false_alarm_rate,
        ood_rate=settings.ood_rate,
        ordering=ordering,
        baseline=baseline,
        encoder=details,
    )
    return Reference.create(contents, graph)


def _check_enough(frames: int, window: int) -> None:
    needed = max(FEWEST_FRAMES, FEWEST_WINDOWS * window)
    if frames < needed:
        smaller = f", or use --window {frames // FEWEST_WINDOWS}" if frames >= FEWEST_FRAMES else ""
        raise DriftsightError(
            f"The reference is too small: a window of {window} needs at least {needed} usable frames, "
            f"and there are {frames}. Add frames{smaller}."
        )


def _build_encoder(
    frames: list[Frame], options: FitOptions
) -> tuple[bytes, Encoder, EncoderDetails, list[int]]:
    prepared = prepare_graph(options)
    choice = choose_precision(prepared.model, _sample_pictures(frames, prepared.size, options), options)
    encoder = Encoder(choice.graph, options.full_decoding, options)
    details = EncoderDetails(
        name=Path(options.encoder).name if Path(options.encoder).exists() else options.encoder,
        taps=[tap.name for tap in prepared.taps],
        pooling=options.pooling,
        size=prepared.size,
        scaling="own mean and deviation" if options.mean or options.std else prepared.scaling,
        channel_order=options.channel_order,
        full_decoding=options.full_decoding,
        precision=choice.precision,
        precision_reason=choice.reason,
        probes=make_probes(encoder),
    )
    return choice.graph, encoder, details, [tap.channels for tap in prepared.taps]


def _sample_pictures(frames: list[Frame], size: tuple[int, int], options: FitOptions) -> list[Pixels]:
    pictures, problem = [], ""
    for index in np.random.default_rng(0).permutation(len(frames)):
        try:
            pictures.append(decode(frames[index].content, size, options.full_decoding))
        except BadFrameError as error:
            problem = f"{frames[index].id}: {error}"
        if len(pictures) == SAMPLE_PICTURES:
            break
    if len(pictures) < FEWEST_FRAMES:
        raise DriftsightError(
            f"Only {len(pictures)} of {len(frames)} frames can be read. For example, {problem}."
        )
    return pictures
