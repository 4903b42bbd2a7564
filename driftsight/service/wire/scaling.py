"""From a tensor's numbers back to the 8-bit pixels that they were made of."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from driftsight.errors import BadFrameError
from driftsight.features.decoding import Pixels
from driftsight.features.scalings import SCALINGS, Colour
from driftsight.settings import FormatOptions

# Where several fit a picture of few shades, the first is taken.
KNOWN: dict[str, tuple[Colour, Colour]] = {
    **{name: SCALINGS[name] for name in ("unit", "raw", "symmetric", "imagenet")},
    "facenet": ((0.5,) * 3, (128 / 255,) * 3),
    "clip": ((0.48145466, 0.4578275, 0.40821073), (0.26862954, 0.26130258, 0.27577711)),
    "caffe": ((123.68 / 255, 116.779 / 255, 103.939 / 255), (1 / 255,) * 3),
}
SAMPLED_PIXELS = 127
# With so many shades in the sample, none lands on whole levels by chance.
VARIED = 16
# In levels of 255: beyond the tensor's own precision, and for rounded text.
EXACT, ROUNDED = 0.005, 0.15
# Cubic resizing overshoots black and white by up to this many levels.
OVERSHOOT = 48
NEARLY_BLACK = 4
# Above white in every scaling but raw.
SURELY_RAW = 160
REMEMBERED_STREAMS = 20_000


@dataclass(frozen=True, eq=False)
class Scaling:
    name: str
    bgr: bool
    # Level = value * gain + offset, for each channel in the tensor's order.
    gain: np.ndarray
    offset: np.ndarray

    def for_channels(self, count: int) -> tuple[np.ndarray, np.ndarray]:
        if count == 1:
            return self.gain.mean(keepdims=True), self.offset.mean(keepdims=True)
        return self.gain, self.offset


class Scaler:
    """Safe to call from any thread."""

    def __init__(self, options: FormatOptions, usual_order: str) -> None:
        self._given = options.tensor_mean is not None or options.tensor_scaling != "auto"
        self._bgr = (usual_order if options.tensor_channels == "auto" else options.tensor_channels) == "bgr"
        self._scalings = _candidates(options, self._bgr)
        self._gains, self._offsets = {}, {}
        for channels in (1, 3):
            gains, offsets = zip(*(one.for_channels(channels) for one in self._scalings), strict=True)
            self._gains[channels], self._offsets[channels] = np.array(gains), np.array(offsets)
        self._shown: dict[str, Scaling] = {}

    def pixels(self, picture: np.ndarray, stream: str) -> Pixels:
        """`picture` is height x width x 1 or 3, in any order in memory."""
        if picture.dtype == np.uint8 or (picture.dtype.kind != "f" and not self._given):
            return _arranged(_from_integers(picture), self._bgr)
        planes = _as_float32(picture.transpose(2, 0, 1))
        scaling = self._identify(planes.reshape(len(planes), -1), picture.dtype == np.float16, stream)
        gain, offset = scaling.for_channels(len(planes))
        planes *= gain[:, None, None]
        planes += offset[:, None, None] + 0.5
        return _arranged(planes.clip(0, 255, out=planes).astype(np.uint8).transpose(1, 2, 0), scaling.bgr)

    def _identify(self, values: np.ndarray, is_half: bool, stream: str) -> Scaling:
        ends = np.stack([values.min(axis=1), values.max(axis=1)], axis=1)
        if not np.isfinite(ends).all():
            raise BadFrameError("corrupt", "its pixels hold NaN or infinity")
        # An odd step does not stay in one column.
        sample = np.hstack([ends, values[:, :: values.shape[1] // SAMPLED_PIXELS | 1]])
        stretched = sample * self._gains[len(values)][..., None]
        levels = stretched + self._offsets[len(values)][..., None]
        slack = EXACT + is_half * 2**-10 * np.abs(stretched)
        if scaling := self._by_levels(levels, slack, stream) or self._by_ends(
            levels[..., :2], slack[..., :2], ends, stream
        ):
            return scaling
        problem = "do not fit the given scaling" if self._given else "do not show how they were scaled"
        raise BadFrameError(
            "unsupported",
            f"its pixels run from {ends.min():.3g} to {ends.max():.3g}, and {problem}; "
            "set --tensor-scaling, or --tensor-mean and --tensor-std",
        )

    def _by_levels(self, levels: np.ndarray, slack: np.ndarray, stream: str) -> Scaling | None:
        """Only the true scaling takes every value back to a whole level."""
        whole = levels.round().clip(0, 255)
        errors = np.abs(levels - whole)
        shades = np.count_nonzero(np.diff(np.sort(whole[:, 0])), axis=1)
        if proven := self._where((errors.max(axis=(1, 2)) < ROUNDED) & (shades >= VARIED)):
            # Symmetric values above zero are unit ones too, but unit ones are not all odd.
            return self._remember(stream, next((one for one in proven if one.name == "symmetric"), proven[0]))
        exact, shown = self._where((errors < slack).all(axis=(1, 2))), self._shown.get(stream)
        return shown if shown in exact else next(iter(exact), None)

    def _by_ends(
        self, levels: np.ndarray, slack: np.ndarray, ends: np.ndarray, stream: str
    ) -> Scaling | None:
        """For a picture that was resized as floats. Its range alone proves nothing: fog can have any."""
        darkest, brightest = levels.min(axis=(1, 2)), levels.max(axis=(1, 2))
        fitting = self._where((darkest > -OVERSHOOT) & (brightest < 255 + OVERSHOOT))
        usual = [one for one in fitting if one is self._shown.get(stream)]
        if self._given:
            return next(iter(usual or fitting), None)
        hits = np.abs(levels - (0, 255)) < slack
        inside = (np.abs(levels - 127.5) < 127.5 + slack).all(axis=(1, 2))
        # Green alone would not show the order of the colours.
        pinned = inside & (hits.sum(axis=(1, 2)) >= 2) & hits[:, ::2].any(axis=(1, 2))
        # Zeros may be padding, so they do not overrule what the stream has shown.
        if usual and (usual[0] in self._where(pinned) or not (hits[pinned] & (ends != 0)).any()):
            return usual[0]
        if ends.max() > SURELY_RAW:
            found = [one for one in fitting if one.name == "raw"]
        else:
            # Several scalings have their white at 1, and only the dark end tells them apart.
            reaches_dark = (ends.min() < 0) | (darkest < NEARLY_BLACK)
            found = self._where(pinned & reaches_dark & (brightest > NEARLY_BLACK))
        return self._remember(stream, found[0]) if found else next(iter(usual), None)

    def _where(self, chosen: np.ndarray) -> list[Scaling]:
        return [self._scalings[place] for place in np.flatnonzero(chosen)]

    def _remember(self, stream: str, scaling: Scaling) -> Scaling:
        if len(self._shown) >= REMEMBERED_STREAMS:
            self._shown = {}
        self._shown[stream] = scaling
        return scaling


def _candidates(options: FormatOptions, bgr: bool) -> list[Scaling]:
    """The likelier order of colours first. Unequal means give the order away; equal ones leave it open."""
    named = {name: pair for name, pair in KNOWN.items() if options.tensor_scaling in ("auto", name)}
    if options.tensor_mean and options.tensor_std:
        named = {"own": (options.tensor_mean, options.tensor_std)}
    scalings = []
    for name, (mean, std) in named.items():
        gain, offset = 255 * np.array(std, np.float32), 255 * np.array(mean, np.float32)
        orders: list[Literal[1, -1]] = [-1, 1] if bgr or name == "caffe" else [1, -1]
        for order in orders if len(set(mean)) > 1 else orders[:1]:
            is_bgr = options.tensor_channels != "rgb" and (bgr or order == -1)
            scalings.append(Scaling(name, is_bgr, gain[::order], offset[::order]))
    return scalings


def _as_float32(values: np.ndarray) -> np.ndarray:
    """A contiguous copy."""
    if values.dtype != np.float16:
        return np.array(values, np.float32, order="C")
    # Five times as fast as NumPy's own cast. NaN comes out above 65,536, which no scaling fits.
    bits = np.array(values.view(np.int16), np.int32, order="C")
    bits <<= 13
    bits &= ~0x7000_0000
    floats = bits.view(np.float32)
    floats *= 2.0**112
    return floats


def _from_integers(picture: np.ndarray) -> np.ndarray:
    if picture.dtype == np.int8:
        return picture.astype(np.int16) + 128
    if picture.dtype == np.uint8 or 0 <= picture.min() <= picture.max() <= 255:
        return picture
    if picture.dtype == np.uint16:
        return np.asarray(picture >> 8)
    raise BadFrameError(
        "unsupported",
        f"its pixels run from {picture.min()} to {picture.max()}, not from 0 to 255; "
        "set --tensor-mean and --tensor-std",
    )


def _arranged(levels: np.ndarray, bgr: bool) -> Pixels:
    """A copy, so that no frame keeps its whole message alive."""
    if levels.shape[2] == 1:
        return levels[..., 0].astype(np.uint8)
    if levels.flags.c_contiguous and not bgr:
        return levels.astype(np.uint8)
    # Plane by plane is several times as fast as one transposing copy.
    pixels = np.empty(levels.shape, np.uint8)
    for channel in range(3):
        pixels[..., 2 - channel if bgr else channel] = levels[..., channel]
    return pixels
