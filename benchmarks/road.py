"""The road model's ablation, on simulated roads or on the webcam. Finished runs are only read again."""

import argparse
import os
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.common import driftsight, hardware, print_table
from benchmarks.webcam_manifest import write_webcam_manifest
from driftsight.models.road.evaluation.auc import auc
from driftsight.models.road.evaluation.events import fewest_false_events, match_events
from driftsight.models.road.evaluation.predictions import read_predictions
from driftsight.models.road.footage import TRAIN
from driftsight.models.road.learning.network import RoadModel
from driftsight.models.road.manifest import read_footage
from driftsight.models.training.storage import load_model

STEPS = ("baseline", "self-supervised", "pseudo-labelled-1", "pseudo-labelled-2", "temporal")
RECALLS = (0.5, 0.6, 0.7)


def run(folder, seed, webcam):
    if (folder / "models" / "best.safetensors").exists():
        return
    if webcam:
        folder.mkdir(parents=True, exist_ok=True)
        write_webcam_manifest(webcam, folder)
    elif not folder.exists():
        driftsight("road", "simulate", "--out", folder, "--seed", seed)
    prepared, before = folder / "prepared.csv", sum(os.times()[2:4])
    files = folder / "frames.csv", "--sites", folder / "sites.csv", "--out", prepared
    print(driftsight("road", "prepare", *files, "--seed", seed))
    print(driftsight("road", "train", prepared, "--out", folder / "models", "--seed", seed))
    print(f"Seed {seed} took {sum(os.times()[2:4]) - before:.0f} CPU-s.", flush=True)


def predictions(folder, step):
    """The simulator also knows the labels of the test split's unlabelled days."""
    found = read_predictions(folder / "models" / f"{step}.csv")
    if not (folder / "truth.csv").exists():
        return found
    truth = read_footage(folder / "truth.csv")
    labels = dict(zip(zip(truth.sites, truth.times, strict=True), truth.labels, strict=True))
    return replace(
        found, labels=np.array([labels[key] for key in zip(found.sites, found.times, strict=True)])
    )


def measure(folder, step):
    found = predictions(folder, step)
    threshold = load_model(folder / "models" / f"{step}.safetensors", RoadModel).design.threshold
    found, footage = found.labelled, read_footage(folder / "prepared.csv")
    unseen = found[~np.isin(found.sites, footage.sites[footage.splits == TRAIN])]
    return (
        f"{auc(found.wet, found.scores):.3f}",
        f"{auc(unseen.wet, unseen.scores):.3f}" if len(unseen) else "-",
        *(fewest_false_events(found, recall) for recall in RECALLS),
        "/".join(map(str, match_events(found, threshold))),
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--webcam", type=Path, metavar="DATA/webcam")
    parser.add_argument("--seeds", type=int, nargs="+", default=[101, 102, 103])
    arguments = parser.parse_args()
    print(hardware())
    folders = {seed: arguments.folder / str(seed) for seed in arguments.seeds}
    for seed, folder in folders.items():
        run(folder, seed, arguments.webcam)
    rows = [
        (
            step,
            *(
                ", ".join(map(str, cells))
                for cells in zip(*(measure(each, step) for each in folders.values()), strict=True)
            ),
        )
        for step in STEPS
    ]
    false_events = (f"False events at recall {recall}" for recall in RECALLS)
    print_table(
        ("Step", "AUC", "On unseen sites", *false_events, "Found/missed/false at its threshold"), rows
    )


if __name__ == "__main__":
    main()
