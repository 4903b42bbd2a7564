"""A world in which the truth is known: a kind of drift is a direction, and loss grows with the way gone."""

from functools import cache

import numpy as np

from driftsight import Frame, fit

WIDTH, WINDOW, HEALTHY = 48, 50, 0.9
SPREADS = np.linspace(3, 0.5, WIDTH) ** 2 / 3
LOSS_PER_STEP = {"blur": 0.10, "noise": 0.09, "fog": 0.11, "glare": 0.10, "logo": 0.0, "new": 0.10}
KNOWN = ("blur", "noise", "fog", "glare")


def draw(count, kind="blur", steps=0.0, seed=0):
    """Embeddings, and the quality on each."""
    number = list(LOSS_PER_STEP).index(kind)
    rng = np.random.default_rng([seed, number, round(100 * steps)])
    direction = np.zeros(WIDTH)
    direction[WIDTH - 1 - number :: -len(LOSS_PER_STEP)][:5] = 1 / 5**0.5
    rows = 5 + SPREADS * rng.normal(size=(count, WIDTH)) + 5 * steps * direction
    return rows, (HEALTHY - LOSS_PER_STEP[kind] * steps + rng.normal(0, 0.03, count)).clip(0, 1)


def labelled(kinds=KNOWN, named=True):
    conditions = [("healthy", draw(200, seed=1))]
    conditions += [
        (f"{kind} {steps}", draw(40, kind, steps, seed=1)) for kind in kinds for steps in (1, 2, 4)
    ]
    return [
        Frame(0, row, quality=quality, condition=name * named)
        for name, drawn in conditions
        for row, quality in zip(*drawn, strict=True)
    ]


@cache
def reference(kinds=KNOWN, named=True, span=WINDOW):
    return fit(draw(500)[0], quality=labelled(kinds, named), window=span, threads=1)


def window(kind, steps, share=1.0, seed=2):
    count = round(share * WINDOW)
    rows, qualities = map(
        np.concatenate, zip(draw(count, kind, steps, seed), draw(WINDOW - count, seed=seed), strict=True)
    )
    return rows, qualities.mean()
