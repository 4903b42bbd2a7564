"""What the defaults catch, and what the fast path costs. Usage: python -m benchmarks.detection DATA"""

import sys
from pathlib import Path

import numpy as np
from PIL import Image
from scipy.stats import gmean, mannwhitneyu

from benchmarks.common import print_table
from driftsight import Frame, Monitor, fit
from driftsight.features.sources import open_source
from driftsight.synthetic.perturbations import PERTURBATIONS, blur, tint

SIZE = (160, 160)
DRAWS = 300
SHARES = [2, 3, 4, 5, 6, 7, 8, 9, 10, 12, 14, 16, 18, 20, 24, 28, 34, 40, 48, 56, 70, 85, 100]
SLOW_PATH = {"precision": "float32", "full_encoder": True, "full_decoding": True}
WEEK = 7 * 24 * 3600


def load(files):
    return [Image.open(file).convert("RGB").resize(SIZE, Image.Resampling.BICUBIC) for file in files]


def assess(monitor, images):
    assessed = monitor.assess([Frame(0, image) for image in images])
    return np.array([frame.score for frame in assessed]), np.array([frame.tally for frame in assessed])


def drift_rate(monitor, clean, drifted, share, rng, draws=DRAWS):
    """A window never holds a photo twice, nor both a photo and its drifted copy."""
    window, baseline = monitor.reference.contents.windowing.frames, monitor.reference.contents.baseline
    verdicts = []
    for _ in range(draws):
        changed = rng.choice(len(drifted), window * share // 100, replace=False)
        others = rng.choice(np.delete(np.arange(len(clean)), changed), window - len(changed), replace=False)
        verdict = baseline.judge(drifted[changed].sum(axis=0) + clean[others].sum(axis=0), window)
        verdicts.append(verdict.distance > verdict.threshold)
    return np.mean(verdicts)


def independent_photos(data):
    rng = np.random.default_rng(0)
    healthy = load(rng.permutation(sorted((data / "scenes/reference").glob("*/*"))))
    traffic = load(rng.permutation(sorted((data / "scenes/traffic").glob("*/*"))))
    drifts = {name: [change(image) for image in traffic[:600]] for name, change in PERTURBATIONS.items()}
    drifts["objects"] = load(
        sorted((data / "objects").glob("*/*"))[1::2]
    )  # The other half guided the design.

    power, ood = [], []
    for name, options in (("Default", {}), ("Slow path", SLOW_PATH)):
        monitor = Monitor(fit(healthy, **options))
        clean_scores, clean = assess(monitor, traffic)
        shares, aurocs = [], []
        for images in drifts.values():
            scores, drifted = assess(monitor, images)
            shares.append(next(s for s in SHARES if drift_rate(monitor, clean, drifted, s, rng) >= 0.9))
            aurocs.append(
                100 * mannwhitneyu(scores, clean_scores).statistic / len(scores) / len(clean_scores)
            )
        false_alarms = drift_rate(monitor, clean, clean, 0, rng, draws=5000)
        flagged = np.mean(clean_scores > monitor.reference.contents.baseline.ood.threshold)
        power.append([name, f"{false_alarms:.1%}", *shares, f"{gmean(shares):.1f}"])
        ood.append([name, f"{flagged:.1%}", *(f"{auroc:.0f}" for auroc in aurocs), f"{np.mean(aurocs):.1f}"])
    print_table(["Smallest share caught, %", "False alarms", *drifts, "Geometric mean"], power)
    print_table(["OOD AUROC", "Clean flagged", *drifts, "Mean"], ood)


def real_camera(data):
    frames = open_source(data / "webcam/frames.csv").in_time_order()
    halves = [[f for f in frames if (f.time - frames[0].time) // WEEK % 2 == parity] for parity in (0, 1)]
    changes = {"Clean": lambda image: image, "Blur, 0.8 px": lambda image: blur(image, 0.8), "Tint": tint}
    verdicts = {name: [] for name in changes}
    for healthy, traffic in (halves, halves[::-1]):
        monitor = Monitor(fit(healthy, window=64))
        for name, change in changes.items():
            images = [change(Image.open(frame.content).convert("RGB")) for frame in traffic]
            verdicts[name] += [window.drift for window in monitor.scan(images) if window.count == 64]
    print_table(
        ["Webcam", *verdicts], [["Windows with drift", *(f"{sum(v)} of {len(v)}" for v in verdicts.values())]]
    )


if __name__ == "__main__":
    independent_photos(Path(sys.argv[1]))
    real_camera(Path(sys.argv[1]))
