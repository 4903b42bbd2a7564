"""How honest `road evaluate` is about its doubt when neighbouring frames are alike, and how fast it is."""

import subprocess
import sys
from pathlib import Path
from resource import RUSAGE_CHILDREN, getrusage
from tempfile import TemporaryDirectory

import numpy as np
from scipy.stats import norm

from driftsight.models.road.evaluation.auc import auc_interval
from driftsight.models.road.evaluation.delong import delong
from driftsight.models.road.evaluation.predictions import write_predictions
from tests.road_evaluation.support import errors, model, weather

FRAMES, SKILL, TRIALS = 60, 1.5, 300
TRUE_AUC = norm.cdf(SKILL / np.sqrt(2))


def honesty(days: int) -> None:
    random, rows = np.random.default_rng([8, days]), np.arange(days * FRAMES)
    outcomes = []
    for _ in range(TRIALS):
        truth = weather(random, days, FRAMES)
        first, second = (SKILL * truth + errors(random, days, FRAMES) for _ in range(2))
        for blocks in (rows // FRAMES, rows):
            low, high = auc_interval(truth, first, blocks)
            outcomes += [low <= TRUE_AUC <= high, delong(truth, first, second, blocks).p < 0.05]
    for unit, (held, rejected) in zip(
        ("days", "frames"), np.reshape(outcomes, (-1, 2, 2)).mean(0), strict=True
    ):
        print(f"{days} days, by {unit}: the interval holds in {held:.0%}, and p < 0.05 in {rejected:.0%}")


def speed() -> None:
    with TemporaryDirectory() as folder:
        path = Path(folder, "scores.csv")
        write_predictions(model(0, days=5000, frames=80), path)
        command = [sys.executable, "-m", "driftsight", "road", "evaluate", str(path), "--json"]
        subprocess.run(command, check=True, capture_output=True)
    used = getrusage(RUSAGE_CHILDREN)
    print(f"400,000 rows: {used.ru_utime + used.ru_stime:.1f} s of CPU, {used.ru_maxrss / 1024:.0f} MB")


if __name__ == "__main__":
    speed()
    for count in (10, 40):
        honesty(count)
