"""Each wire format's share of a frame's CPU time. Usage: python -m benchmarks.formats DATA"""

import io
import random
import statistics
import sys
import tempfile
import time
from pathlib import Path

from PIL import Image, ImageOps

import driftsight
from benchmarks.common import hardware, print_table
from benchmarks.speed import write_full_hd
from driftsight.service.wire.decoder import Decoder
from driftsight.settings import FormatOptions
from tests.wire.clients import IMAGE_FORMATS, TENSOR_FORMATS, Sent

ROUNDS, FRAMES = 5, 32


def at_model_size(photo):
    file = io.BytesIO()
    ImageOps.fit(Image.open(photo).convert("RGB"), (224, 224)).save(file, "JPEG", quality=90)
    return file.getvalue()


def costs(decoder, monitor, messages):
    """CPU seconds per frame for the message, and for all that follows: image, encoder and detectors."""
    start = time.process_time()
    frames = [frame for message in messages for frame in decoder.decode(message).frames]
    decoded = time.process_time()
    assert len(list(monitor.score(frames))) == len(messages)
    return (decoded - start) / len(frames), (time.process_time() - decoded) / len(frames)


def measure(title, formats, images, monitor):
    decoder, rows = Decoder(FormatOptions(), monitor.reference), []
    for name, make in formats.items():
        messages = [make([image]).message() for image in images]
        rounds = [costs(decoder, monitor, messages) for _ in range(ROUNDS)]
        wire, rest = (statistics.median(column) for column in zip(*rounds, strict=True))
        size = statistics.mean(len(message.value) for message in messages)
        share = wire / (wire + rest)
        rows.append(
            [name, f"{size / 1000:,.0f}", f"{wire * 1e3:.2f}", f"{(wire + rest) * 1e3:.1f}", f"{share:.1%}"]
        )
    print_table([title, "KB", "Decoding, ms", "Total, ms", "Share"], rows)


def main(data, folder):
    rng, photos = random.Random(0), sorted((data / "coco/images").iterdir())
    healthy = [path.read_bytes() for path in sorted((data / "scenes/reference").rglob("*.jpg"))[::4]]
    monitor = driftsight.Monitor(driftsight.fit(healthy), threads=1)
    print(f"{hardware()}; the default encoder in {monitor.reference.contents.encoder.precision}\n")
    small = [at_model_size(photo) for photo in photos[:FRAMES]]
    full_hd = [path.read_bytes() for path in write_full_hd(folder / "full-hd", photos, FRAMES, rng)]
    as_images = {"Native": lambda images: Sent(images[0])} | IMAGE_FORMATS
    measure("Full-HD JPEGs", as_images, full_hd, monitor)
    measure("224x224 JPEGs", as_images, small, monitor)
    measure("224x224 tensors", TENSOR_FORMATS, small, monitor)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]), Path(scratch))
