"""The first half of `fit`: builds the encoder, and reads the healthy frames with it."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from driftsight.detectors.arrays import Floats, Integers
from driftsight.errors import BadFrameError, DriftsightError
from driftsight.features.decoding import Pixels, decode
from driftsight.features.embeddings import read_embeddings
from driftsight.features.encoder import Encoder
from driftsight.features.frames import Frame
from driftsight.features.graphs.prepare import prepare_graph
from driftsight.features.sources import SourceLike, open_source
from driftsight.monitor.extraction import usable_batches
from driftsight.monitor.precision import choose_precision
from driftsight.monitor.probes import make_probes
from driftsight.monitor.reference import EncoderDetails
from driftsight.monitor.results import Progress
from driftsight.monitor.windowing import Windowing
from driftsight.settings import FitOptions

FEWEST_FRAMES = 20
FEWEST_WINDOWS = 2
SAMPLE_PICTURES = 32


@dataclass(frozen=True)
class Healthy:
    frames: list[Frame]
    # The frames' features are `features[rows]`: the taps side by side, as wide as `widths` says.
    features: Floats
    rows: Integers
    widths: list[int]
    graph: bytes = b""
    encoder: EncoderDetails | None = None


def read_healthy(source: SourceLike, settings: FitOptions, progress: Progress) -> Healthy:
    opened = open_source(source)
    listed = opened.in_time_order()
    _check_enough(len(listed), Windowing.plan(settings.window, listed).frames)
    if opened.embeddings is None:
        healthy = _read_pictures(listed, settings, progress)
    else:
        # The rows stay in the file, which may be larger than memory.
        width = opened.embeddings.shape[1]
        checked = usable_batches(partial(read_embeddings, width=width), listed, progress)
        frames = [frame for usable, _ in checked for frame in usable]
        healthy = Healthy(frames, opened.embeddings, np.array([frame.id for frame in frames]), [width])
    _check_enough(len(healthy.frames), Windowing.plan(settings.window, healthy.frames).frames)
    return healthy


def _read_pictures(listed: list[Frame], settings: FitOptions, progress: Progress) -> Healthy:
    progress.begin("Preparing the encoder")
    graph, encoder, details, widths = _build_encoder(listed, settings)
    batches = list(usable_batches(encoder.encode, listed, progress))
    frames = [frame for usable, _ in batches for frame in usable]
    features = np.array([row for _, rows in batches for row in rows])
    return Healthy(frames, features, np.arange(len(frames)), widths, graph, details)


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
