import io
import os
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

import numpy as np
import pytest

from driftsight.synthetic.patterns import pattern
from driftsight.synthetic.perturbations import blur, to_jpeg

ROOT = Path(__file__).parent.parent
DATA = Path(os.environ.get("DRIFTSIGHT_TEST_DATA", ROOT.parent / "shared" / "data"))
WINDOW = 20


def missing(reason):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def tool(name):
    return shutil.which(name) or missing(f"{name} is not installed")


def data(name):
    if not (DATA / name).exists():
        pytest.skip(f"the public data set {name} is not in DRIFTSIGHT_TEST_DATA")
    return DATA / name


@cache
def picture(seed, blurred=False):
    image = pattern(seed, (64, 48))
    return to_jpeg(blur(image, 2) if blurred else image)


def pictures(count, start=1000, blurred=False):
    return [picture(seed, blurred) for seed in range(start, start + count)]


def logits(seed):
    """What a served model of five classes might say of that picture."""
    return np.random.default_rng(seed).normal(0, 3, 5).round(3).astype(np.float32)


def write_pictures(folder, contents):
    folder.mkdir(parents=True, exist_ok=True)
    for index, content in enumerate(contents):
        (folder / f"{index:04}.jpg").write_bytes(content)
    return folder


def npy_bytes(array):
    buffer = io.BytesIO()
    np.save(buffer, array)
    return buffer.getvalue()


def run(*arguments, cwd=None, **variables):
    command = [sys.executable, "-m", "driftsight", *map(str, arguments)]
    environment = os.environ | {"COLUMNS": "200"} | variables
    return subprocess.run(command, capture_output=True, text=True, cwd=cwd, env=environment, timeout=300)
