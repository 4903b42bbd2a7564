"""The feature maps of the explained model, which are all that a part classifier sees."""

import hashlib
from collections.abc import Sequence
from contextlib import ExitStack
from functools import cached_property, partial

import torch
from torch import Tensor
from torch.nn import functional

from driftsight.errors import DriftsightError
from driftsight.features.decoding import Pixels
from driftsight.models.explain.layers import as_maps, tapped
from driftsight.models.explain.subject import Subject, as_inputs


class FrozenFeatures:
    def __init__(self, subject: Subject, layers: Sequence[str] = ()) -> None:
        self.subject = subject
        self.layers = list(layers) or self._default_layers()

    def of(self, pixels: Pixels) -> Tensor:
        """Channels x h x w: the layers' maps one after another, on the finest of their grids."""
        maps = self._maps(pixels, self.layers)
        if flat := [name for name in self.layers if name not in maps]:
            raise DriftsightError(f"The layer {flat[0]} of {self.subject.name} is no feature map.")
        grid = max((each.shape[2:] for each in maps.values()), key=torch.Size.numel)
        return torch.cat(
            [functional.interpolate(maps[name], grid, mode="bilinear")[0] for name in self.layers]
        )

    @cached_property
    def fingerprint(self) -> str:
        digest = hashlib.sha256(str(self.subject.size).encode())
        for weight in self.subject.network.state_dict().values():
            digest.update(weight.numpy().tobytes())
        return digest.hexdigest()

    def _default_layers(self) -> list[str]:
        """The last map knows what a thing is, and the widest on the next finer grid knows where."""
        blank = torch.zeros(*self.subject.size[::-1], 3, dtype=torch.uint8).numpy()
        maps, last = self._maps(blank, self.subject.layers), self.subject.default_layer
        if last is None:
            raise DriftsightError(f"{self.subject.name} has no feature map in which to find parts.")
        cells = {name: each.shape[2:].numel() for name, each in maps.items()}
        finer = [name for name in reversed(maps) if cells[name] > cells[last]]
        return [*sorted(finer, key=lambda name: (cells[name], -maps[name].shape[1]))[:1], last]

    @torch.no_grad()
    def _maps(self, pixels: Pixels, layers: Sequence[str]) -> dict[str, Tensor]:
        inputs, found = as_inputs(pixels[None]), {}

        def keep(name: str, output: Tensor) -> Tensor:
            if (maps := as_maps(output, inputs.shape)) is not None:
                found[name] = maps
            return output

        with ExitStack() as hooks:
            for name in layers:
                hooks.enter_context(tapped(self.subject.layer(name), partial(keep, name)))
            self.subject.network(inputs)
        return found
