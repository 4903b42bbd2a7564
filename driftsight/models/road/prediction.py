"""Streams a manifest's frames through an exported model."""

from pathlib import Path

import numpy as np

from driftsight.errors import BadFrameError, DriftsightError
from driftsight.models.in_threads import in_threads
from driftsight.models.road.evaluation.predictions import Predictions
from driftsight.models.road.footage import Footage
from driftsight.models.road.labels import UNUSABLE_LABELS
from driftsight.models.road.manifest import read_manifest
from driftsight.models.road.preparation.screening import at_night
from driftsight.models.road.sites import read_sites
from driftsight.models.road.stream import RoadScorer
from driftsight.models.road.timeline import LONGEST_GAP_STEPS, runs, usual_step
from driftsight.monitor.results import Progress, Rejection

# Beyond this factor, six frames span another time than the model has learned.
PACE_TOLERANCE = 2


def predict_manifest(
    scorer: RoadScorer, path: Path, sites_file: Path | None, progress: Progress
) -> Predictions:
    """Leaves out what `road prepare` would, since the model has never seen such frames."""
    sites = read_sites(sites_file) if sites_file else None
    manifest = read_manifest(path, sites)
    footage = manifest.footage[~np.isin(manifest.label_names, UNUSABLE_LABELS)]
    if sites and len(footage):
        footage = footage[~at_night(footage, sites)]
    elif not sites and "split" not in manifest.table.header:
        raise DriftsightError(
            "Give --sites, so that the night is left out, or the manifest of `road prepare`."
        )
    scores = _scores(scorer, footage, progress) if len(footage) else np.array([])
    if not (judged := np.isfinite(scores)).any():
        raise DriftsightError(
            f"{path} has no frame that can be judged: readable, by day and not over-exposed."
        )
    return Predictions(footage.sites, footage.times, footage.offsets, footage.labels, scores)[judged]


def _scores(scorer: RoadScorer, footage: Footage, progress: Progress) -> np.ndarray:
    step, found = scorer.settings.step, usual_step(footage.sites, footage.times)
    if found and not step / PACE_TOLERANCE <= found <= step * PACE_TOLERANCE:
        progress.note(
            f"These frames are {found:,.0f} s apart, and the model learned from steps of {step:,.0f} s."
        )

    def score_run(frames: np.ndarray) -> list[float | None]:
        stream = scorer.stream()

        def score(frame: int) -> float | None:
            try:
                return stream.score(footage.paths[frame], footage.times[frame])
            except BadFrameError as error:
                progress.skip(Rejection(str(footage.paths[frame]), error.reason, str(error)))
                return None

        return list(map(score, frames))

    run = runs(footage.sites, footage.times, LONGEST_GAP_STEPS * step)
    parts = np.split(np.arange(len(footage)), np.flatnonzero(np.diff(run)) + 1)
    return np.array(
        [score for part in in_threads(score_run, parts, "Scoring days", progress) for score in part], float
    )
