"""Writes maps and overlays, each with a mark, since only files that bear it may be replaced."""

import math
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image

from driftsight.errors import DriftsightError, first_line
from driftsight.features.decoding import decode, upright_size
from driftsight.features.frames import Content
from driftsight.features.heat import heat_overlay
from driftsight.files import atomic_write, check_new_folder, check_writable

MARK = "driftsight explain"
FORMATS = {".png": "PNG", ".jpg": "JPEG", ".jpeg": "JPEG", ".webp": "WEBP"}
# An overlay has its picture's size, within these bounds on the longer side.
SIDES = (224, 1600)
TILE = 320
MOST_TILES = 100


def check_out(out: Path, inputs: list[Path], count: int) -> None:
    if not (suffix := out.suffix.lower()):
        check_new_folder(out)
        return
    if suffix not in (*FORMATS, ".npy"):
        raise DriftsightError(f"--out must be a new folder, or end in .npy, {', '.join(FORMATS)}.")
    if suffix in FORMATS and count > MOST_TILES:
        raise DriftsightError(
            f"One sheet holds {MOST_TILES} pictures, not {count}. Name a folder with --out."
        )
    check_writable(out, inputs)
    if out.exists() and out.stat().st_size and MARK.encode() not in out.read_bytes():
        raise DriftsightError(f"{out} was not written by {MARK}, and would be overwritten.")


def save(out: Path, images: list[Content], maps: list[np.ndarray]) -> None:
    if out.suffix.lower() == ".npy":
        with atomic_write(out) as file:
            np.save(file, maps[0] if len(maps) == 1 else np.stack(maps))
            file.write(MARK.encode())  # Readers stop at the end of the array.
    elif not out.suffix:
        for number, (image, heat) in enumerate(zip(images, maps, strict=True)):
            _save_picture(out / f"{number:04}-{getattr(image, 'stem', '')[:60]}.png", _overlay(image, heat))
    else:
        _save_picture(out, _overlay(images[0], maps[0]) if len(maps) == 1 else _sheet(images, maps))


def read_maps(path: Path, count: int) -> list[np.ndarray]:
    """A user's own: h x w for one picture, or N x h x w."""
    try:
        maps = np.lib.format.open_memmap(path, "r")
    except ValueError as error:
        raise DriftsightError(f"{path} is not a .npy file of numbers: {first_line(error)}") from None
    stack = maps[None] if maps.ndim == 2 else maps
    if stack.ndim != 3 or len(stack) != count or not stack.size:
        raise DriftsightError(f"{path} has the shape {maps.shape}, and not {count} x height x width.")
    if stack.dtype.kind not in "biuf" or not np.isfinite(stack).all():
        raise DriftsightError(f"{path} must hold only finite numbers.")
    return list(np.array(stack, np.float32))


def _overlay(image: Content, heat: np.ndarray, sides: tuple[int, int] = SIDES) -> Image.Image:
    width, height = upright_size(image)
    scale = np.clip(max(width, height), *sides) / max(width, height)
    return heat_overlay(decode(image, (max(round(width * scale), 1), max(round(height * scale), 1))), heat)


def _sheet(images: list[Content], maps: list[np.ndarray]) -> Image.Image:
    columns = math.ceil(len(maps) ** 0.5)
    sheet = Image.new("RGB", (columns * TILE, math.ceil(len(maps) / columns) * TILE), "white")
    for number, (image, heat) in enumerate(zip(images, maps, strict=True)):
        tile, (row, column) = _overlay(image, heat, (TILE - 8,) * 2), divmod(number, columns)
        sheet.paste(tile, (column * TILE + (TILE - tile.width) // 2, row * TILE + (TILE - tile.height) // 2))
    return sheet


def _save_picture(path: Path, picture: Image.Image) -> None:
    exif = Image.Exif()
    exif[ExifTags.Base.Software] = MARK
    with atomic_write(path) as file:
        picture.save(file, FORMATS[path.suffix.lower()], exif=exif, quality=92)
