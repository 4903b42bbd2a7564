"""What the temporal model costs in a stream, beside the single-frame one. The weights play no part."""

import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks.common import hardware, print_table
from driftsight.models.road.learning.export import export
from driftsight.models.road.learning.network import RoadModel
from driftsight.models.road.presets import PRESETS
from driftsight.models.road.stream import RoadScorer
from driftsight.synthetic.patterns import pattern
from driftsight.synthetic.perturbations import to_jpeg

HEADS = (None, "lstm", "dense-lstm", "cnn")
# The preset, the frames' size, and how many are timed in each round.
CASES = (("small", (160, 120), 40), ("small", (1920, 1080), 5), ("paper", (1920, 1080), 1))
ROUNDS = 41


def scorers(preset, folder):
    model = RoadModel.pretrained(
        preset.backbone, preset.stages, size=preset.size, hidden=preset.hidden, step=1
    )
    for head in HEADS:
        export(model.copy(head=head), folder / "model.onnx")
        yield RoadScorer(folder / "model.onnx")


def graph_alone(scorer):
    kinds = {"image": np.uint8, "history": np.float32, "fresh": bool}
    inputs = {
        each.name: np.zeros((1, *each.shape[1:]), kinds[each.name]) for each in scorer.session.get_inputs()
    }
    return lambda _: scorer.session.run(None, inputs)


def whole_stream(scorer, frame):
    stream = scorer.stream()
    return lambda at: stream.score(frame, at)


def costs(calls, count):
    """The models take turns, so that a busy moment meets them all."""
    rounds = np.zeros((ROUNDS, len(calls)))
    for place in np.ndindex(rounds.shape):
        start = time.process_time()
        for at in range(count):
            calls[place[1]](at)
        rounds[place] = 1000 * (time.process_time() - start) / count
    return f"{np.median(rounds[:, 0]):.2f}", *(
        f"{ratio:.2f}x" for ratio in np.median(rounds / rounds[:, :1], axis=0)[1:]
    )


def main():
    print(hardware())
    with tempfile.TemporaryDirectory() as folder:
        exported = {name: list(scorers(preset, Path(folder))) for name, preset in PRESETS.items()}
    rows = {}
    for name, size, count in CASES:
        frame = to_jpeg(pattern(0, size))
        if (name, "The graph alone") not in rows:
            rows[name, "The graph alone"] = costs([graph_alone(each) for each in exported[name]], count)
        rows[name, "JPEG, {}x{}".format(*size)] = costs(
            [whole_stream(each, frame) for each in exported[name]], count
        )
    print_table(
        ("Preset", "Frames", "Single frame, CPU-ms", *HEADS[1:]), [(*key, *row) for key, row in rows.items()]
    )


if __name__ == "__main__":
    main()
