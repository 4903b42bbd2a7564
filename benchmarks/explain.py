"""Each attribution method on one picture: its CPU time on one thread, and the areas under its curves."""

import sys
import time
from pathlib import Path

import numpy as np
import torch

from driftsight.models.explain.attribution import attribute, fitting_methods
from driftsight.models.explain.curves import CURVES
from driftsight.models.explain.subjects import load_subject

if __name__ == "__main__":
    torch.set_num_threads(1)
    subject = load_subject("microsoft/resnet-18")
    pixels = subject.picture(Path(sys.argv[1]))
    target = int(subject.probabilities(pixels[None]).argmax())
    print("Method", "Seconds", *CURVES, sep=" | ")
    for method in [*fitting_methods(subject), None]:
        start = time.process_time()
        # A flat map is all ties, which fall in a random order.
        heat = attribute(subject, pixels, method, target) if method else np.zeros((1, 1))
        seconds = time.process_time() - start
        areas = (f"{draw(subject, pixels, heat, target).area:.2f}" for draw in CURVES.values())
        print(method or "random order", f"{seconds:.1f}", *areas, sep=" | ", flush=True)
