"""False alarms on simulated streams, per window and over months. Usage: python -m benchmarks.fleet"""

from collections import defaultdict
from itertools import pairwise

import numpy as np

from benchmarks.common import ask_alibi, count_with_interval, print_table
from benchmarks.simulated import SimulatedCamera
from driftsight import Monitor, fit

# The tests, which guided the design, use seeds below this.
FIRST_SEED = 1000
KINDS = {
    "Independent": {},
    "Correlated at 0.5, heavy tails": {"correlation": 0.5, "heavy_tails": True},
    "Correlated at 0.95": {"correlation": 0.95},
    "With weather": {"correlation": 0.8, "heavy_tails": True, "weather": 0.5},
    "With weather and nights": {"correlation": 0.8, "heavy_tails": True, "weather": 0.5, "night": 2},
}
STREAMS, WINDOW, REFERENCE_DAYS, MONTHS = 50, 60, 14, 6
PEER_WINDOWS, PEER_FRAMES = 10, 1000


def cameras(seasons):
    kinds = list(KINDS.items()) * (STREAMS // len(KINDS))
    return [
        (kind, SimulatedCamera(FIRST_SEED + n, seasons=seasons, **k)) for n, (kind, k) in enumerate(kinds)
    ]


def per_window():
    rates, peers = defaultdict(list), defaultdict(lambda: defaultdict(list))
    for index, (kind, camera) in enumerate(cameras(seasons=0)):
        healthy, traffic = camera.frames(0, REFERENCE_DAYS), camera.frames(365, 20)
        rates[kind].append(
            np.mean([window.drift for window in Monitor(fit(healthy, window=WINDOW)).scan(traffic)])
        )
        if index < 2 * len(KINDS):
            known, new = (np.array([frame.content for frame in frames]) for frames in (healthy, traffic))
            windows = np.arange(len(new)).reshape(-1, WINDOW)
            _, answers = ask_alibi(
                known[:: len(known) // PEER_FRAMES], new, windows[:: len(windows) // PEER_WINDOWS]
            )
            for name, answer in answers.items():
                peers[kind][name] += list(answer[:, 1] > 0)
    rows = []
    for kind, found in rates.items():
        # A camera's windows depend on each other, so it is the cameras that are resampled.
        low, high = np.quantile(
            np.random.default_rng(0).choice(found, (2000, len(found))).mean(axis=1), [0.025, 0.975]
        )
        ours = f"{np.mean(found):.1%} ({100 * low:.1f}-{100 * high:.1f})"
        rows.append([kind, ours, *map(count_with_interval, peers[kind].values())])
    print_table(["Windows with drift at a promised 1%", "driftsight", "KS", "MMD"], rows)


def months():
    fleet = cameras(seasons=1)
    monitor = Monitor(fit([frame for _, c in fleet for frame in c.frames(0, REFERENCE_DAYS)], window=WINDOW))
    totals = defaultdict(lambda: np.zeros(4, int))
    for kind, camera in fleet:
        windows = list(monitor.scan(camera.frames(REFERENCE_DAYS, 30 * MONTHS)))
        alarms = sum(now.alarm and not before.alarm for before, now in pairwise(windows))
        totals[kind] += [len(windows), alarms, sum(window.alarm for window in windows), windows[-1].stale]
    rows = [[kind, *found] for kind, found in (totals | {"All": sum(totals.values())}).items()]
    print_table(
        [
            f"{MONTHS} months, for a budget of {MONTHS}",
            "Windows",
            "Alarms",
            "Under alarm",
            "Stale at the end",
        ],
        rows,
    )


if __name__ == "__main__":
    per_window()
    months()
