"""Trains the small preset on invoices and on real forms, and measures it on pages that it has not seen."""

import argparse
import json
import os
import tempfile
import time
from pathlib import Path

from benchmarks.common import driftsight, hardware, print_table

FORM_CLASSES = "background,answer,question,header,other"


def timed(*arguments):
    wall, cpu = time.monotonic(), sum(os.times()[2:4])
    output = driftsight("documents", *arguments)
    return output, f"{time.monotonic() - wall:.0f} s ({sum(os.times()[2:4]) - cpu:.0f} CPU-s)"


def measure(name, model, training, evaluation):
    _, trained = timed("train", *training, "--out", model)
    output, evaluated = timed("evaluate", model, *evaluation, "--json")
    measured = json.loads(output)
    by_class = ", ".join(f"{name} {iou:.3f}" for name, iou in measured["iou"].items())
    return name, measured["pages"], f"{measured['mean_iou']:.3f}", by_class, trained, evaluated


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    forms = parser.parse_args().data / "forms"
    print(hardware())
    with tempfile.TemporaryDirectory() as folder:
        model, own = Path(folder, "model.safetensors"), [forms / "train", "--classes", FORM_CLASSES]
        rows = [measure("Invoices", model, [], [])]
        print(driftsight("documents", "export", model, "--out", model.with_suffix(".onnx")))
        rows.append(measure("Forms", model, own, [forms / "test"]))
        rows.append(measure("Forms, --no-text", model, [*own, "--no-text"], [forms / "test"]))
    print_table(("Pages", "Held out", "Mean IoU", "By class", "Training", "Evaluation"), rows)


if __name__ == "__main__":
    main()
