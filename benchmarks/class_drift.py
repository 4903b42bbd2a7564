"""False alarms and power of class drift, on simulated classes. Usage: python -m benchmarks.class_drift"""

from collections import Counter
from functools import partial

import numpy as np

import driftsight
from benchmarks.common import print_table
from driftsight import Frame
from driftsight.monitor.outputs import judge_classes

WINDOW = 200
COUNTS = (5, 23, 110, WINDOW)
SEED, REFERENCES, WINDOWS = 2028, 40, 200


def even(classes):
    return np.full(classes, 1 / classes)


def zipf(classes):
    return 1 / np.arange(1, classes + 1) / (1 / np.arange(1, classes + 1)).sum()


def classes_of(shares, rng, count, run=1, flicker=0):
    """A class is drawn anew every `run` frames on average. A share of `flicker` frames draw their own."""
    drawn = rng.choice(len(shares), (2, count), p=shares)
    starts = np.maximum.accumulate(np.where(rng.random(count) < 1 / run, np.arange(count), 0))
    return np.where(rng.random(count) < flicker, drawn[1], drawn[0][starts])


def fit_shares(classes, rng, video=False, **options):
    """The features say nothing of the classes. In `video`, they are alike for about ten frames."""
    features = rng.normal(size=(len(classes) + 9, 2))
    features = sum(features[lag : lag + len(classes)] for lag in range(10 if video else 1))
    frames = [Frame(n, features[n], output=number) for n, number in enumerate(classes.tolist())]
    return driftsight.fit(frames, **options).contents.baseline.classes


def drifts(usual, classes):
    return judge_classes(usual, Counter(classes.tolist()), 0, judged=True).drift


def with_more(shares, moved):
    """That share of all frames goes to the last class, which is the rarest."""
    return (1 - moved) * shares + moved * (np.arange(len(shares)) == len(shares) - 1)


# Name, shares, mean run, flicker, frames in the reference.
CASES = [
    ("2, even", even(2), 1, 0, 2000),
    ("2, 1% rare", np.array([0.99, 0.01]), 1, 0, 2000),
    ("10, even", even(10), 1, 0, 400),
    ("10, even", even(10), 1, 0, 2000),
    ("1,000, even", even(1000), 1, 0, 2000),
    ("1,000, Zipf", zipf(1000), 1, 0, 400),
    ("1,000, Zipf", zipf(1000), 1, 0, 2000),
    ("2, even", even(2), 20, 0, 2000),
    ("2, 5% rare", np.array([0.95, 0.05]), 20, 0, 2000),
    ("2, 2% rare", np.array([0.98, 0.02]), 20, 0, 2000),
    ("10, even", even(10), 3, 0, 2000),
    ("10, even", even(10), 50, 0.5, 10_000),
    ("10, even", even(10), 500, 0, 10_000),
    ("1,000, Zipf", zipf(1000), 20, 0.5, 10_000),
]


def simulate(seed, references):
    rows = []
    for case, (name, shares, run, flicker, size) in enumerate(CASES):
        rng, found = np.random.default_rng([seed, case]), []
        draw = partial(classes_of, rng=rng, run=run, flicker=flicker)
        for number in range(references):
            usual = fit_shares(draw(shares, count=size), rng, video=run > 1 and number % 2)
            healthy = [draw(shares, count=WINDOW) for _ in range(WINDOWS)]
            shifted = [[draw(with_more(shares, m), count=WINDOW) for _ in range(20)] for m in (0.1, 0.2, 0.5)]
            sets = [*([window[:count] for window in healthy] for count in COUNTS), *shifted]
            found.append([np.mean([drifts(usual, window) for window in windows]) for windows in sets])
        rates, powers = np.split(np.mean(found, axis=0), [len(COUNTS)])
        error = 1.96 * np.std(found, axis=0)[len(COUNTS) - 1] / np.sqrt(references)
        runs = "none" if run == 1 else f"{run}" + ", with flicker" * bool(flicker)
        cells = [f"{100 * rate:.2f}" for rate in rates]
        cells[-1] += f" ± {100 * error:.2f}"
        rows.append([name, runs, f"{size:,}", *cells, *(f"{power:.0%}" for power in powers)])
    counts = [f"% false at {count}" for count in COUNTS]
    print_table(["Classes", "Runs", "Reference", *counts, "Found: 10% move", "20%", "50%"], rows)


if __name__ == "__main__":
    simulate(SEED, REFERENCES)
