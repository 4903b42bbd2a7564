"""Real photos through Kafka on two streams, one blurred. Usage: python -m benchmarks.end_to_end DATA"""

import io
import random
import sys
import tempfile
from pathlib import Path

from PIL import Image

from benchmarks.common import driftsight, kafka_service, print_table
from driftsight.synthetic.perturbations import blur

METRICS = ["frames_total", "ood_frames_total", "windows_total", "drift_windows_total"]
METRICS += ["hellinger_distance", "hellinger_threshold", "drift_detected", "drift_alarm"]


def blurred(file):
    """As a PNG, so that blur is the only change."""
    buffer = io.BytesIO()
    blur(Image.open(file)).save(buffer, "PNG")
    return buffer.getvalue()


def main(data, folder):
    print(driftsight("fit", data / "scenes/reference", "--out", folder / "scenes.ref"))
    files = sorted((data / "scenes/traffic").glob("*/*"))
    random.Random(0).shuffle(files)
    with kafka_service(folder / "scenes.ref", folder) as (service, send):
        send(
            record for file in files for record in (("clean", file.read_bytes()), ("blurred", blurred(file)))
        )
        metrics = service.metrics()
    rows = [
        [f"`{m}`", *(f"{metrics['driftsight_' + m, s]:g}" for s in ("clean", "blurred"))] for m in METRICS
    ]
    print_table(["Metric", "Clean", "Blurred"], rows)
    if [metrics["driftsight_drift_alarm", stream] for stream in ("clean", "blurred")] != [0, 1]:
        sys.exit("The alarm must fire on the blurred stream alone.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]), Path(scratch))
