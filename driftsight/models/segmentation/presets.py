"""Sizes of the segmenter and of its training. Importing this needs no torch."""

from dataclasses import dataclass
from typing import Literal

PresetName = Literal["small", "paper"]


@dataclass(frozen=True)
class Preset:
    size: tuple[int, int]
    # Channels at a half, a quarter, an eighth and a sixteenth of the size.
    widths: tuple[int, ...]
    # Generated invoices, where the user gives no folder.
    pages: int
    # Sets the epochs, so that a small folder gets as many steps as a large one.
    pages_seen: int
    batch: int
    rate: float


PRESETS: dict[PresetName, Preset] = {
    "small": Preset((176, 256), (16, 32, 64, 96), pages=1500, pages_seen=12_000, batch=8, rate=5e-3),
    "paper": Preset(
        (365, 512), (64, 128, 256, 520), pages=100_000, pages_seen=1_000_000, batch=16, rate=1e-3
    ),
}
