"""A model to explain, whatever it was made with."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property

import numpy as np
import torch
from torch import Tensor, nn

from driftsight.errors import DriftsightError
from driftsight.features.decoding import Pixels, decode
from driftsight.features.frames import Content
from driftsight.models.explain.layers import Forward, survey
from driftsight.settings import EncoderOptions

BATCH = 8
GREY, WHITE = 128, 255


def as_inputs(pixels: Pixels) -> Tensor:
    """From uint8 N x H x W x 3 to N x 3 x H x W, from 0 to 1."""
    return torch.tensor(np.ascontiguousarray(pixels)).permute(0, 3, 1, 2).contiguous() / 255


def two_sided(logits: Tensor) -> Tensor:
    """A sigmoid's one logit is the gap between two."""
    return torch.cat([-logits, logits], dim=1) / 2 if logits.shape[1] == 1 else logits


def are_probabilities(scores: Tensor) -> bool:
    """Whether each row adds up to 1, give or take half precision."""
    return scores.shape[1] > 1 and bool((scores >= 0).all() and ((scores.sum(1) - 1).abs() < 0.005).all())


def probes(size: tuple[int, int]) -> Tensor:
    """A black, a white and a noisy picture, to learn what kind of answers a model gives."""
    noise = torch.rand(1, 3, *size[::-1], generator=torch.Generator().manual_seed(0))
    return torch.cat([torch.zeros_like(noise), torch.ones_like(noise), noise])


def scaling_caveat(name: str, scaling: str, options: EncoderOptions) -> str:
    """A wrong scaling still gives answers and maps, so a guess must be owned up to."""
    if options.scaling != "auto" or options.mean or options.std:
        return ""
    return f"{name} is assumed to take {scaling} scaling. Set --scaling if it was trained with another."


@dataclass(eq=False)
class Subject:
    """Explaining puts hooks on the network, so only one thread at a time may use a subject."""

    name: str
    size: tuple[int, int]
    labels: Sequence[str]
    # From N x 3 x H x W, from 0 to 1, to logits. A black box is any function that is no nn.Module.
    forward: Forward
    decoder: Callable[[Content, tuple[int, int]], Pixels] = decode
    preferred_layer: str | None = None
    # What stands in for a part of a picture that is taken away.
    blank: int = GREY
    # Each class has a sigmoid of its own, and they do not compete.
    multi_label: bool = False
    # What is assumed of its input, which the user should hear.
    caveat: str = ""

    @property
    def is_black_box(self) -> bool:
        return not isinstance(self.forward, nn.Module)

    @property
    def network(self) -> nn.Module:
        if not isinstance(self.forward, nn.Module):
            raise DriftsightError(f"{self.name} is a black box, with no layers or gradients to read.")
        return self.forward

    @property
    def layers(self) -> list[str]:
        return self._survey[0]

    @property
    def default_layer(self) -> str | None:
        return self.preferred_layer or self._survey[1]

    def picture(self, content: Content) -> Pixels:
        """An image as this model sees it."""
        return self.decoder(content, self.size)

    def probabilities(self, pixels: Pixels) -> np.ndarray:
        with torch.no_grad():
            logits = [self.forward(as_inputs(pixels[at : at + BATCH])) for at in range(0, len(pixels), BATCH)]
        joined = torch.cat(logits).double()
        return (joined.sigmoid() if self.multi_label else joined.softmax(dim=1)).numpy()

    def class_number(self, name: int | str) -> int:
        """By its label, its number, or one of the synonyms that a label lists between commas."""
        wanted = str(name).strip().casefold()
        labels = [label.casefold() for label in self.labels]
        synonyms = [[word.strip() for word in label.split(",")] for label in labels]
        found = [at for at, label in enumerate(labels) if label == wanted and isinstance(name, str)]
        found = found or [at for at in range(len(labels)) if str(at) == wanted]
        found = found or [at for at, words in enumerate(synonyms) if wanted in words]
        if len(found) == 1:
            return found[0]
        if found:
            choices = "; ".join(f"{at} ({self.labels[at]})" for at in found)
            raise DriftsightError(f"Several classes are called {name!r}. Give a number: {choices}.")
        hint = _nearest(wanted, [word for words in synonyms for word in words])
        raise DriftsightError(f"{self.name} has no class {name!r} among its 0 to {len(labels) - 1}.{hint}")

    def layer(self, name: str) -> nn.Module:
        network = self.network
        if name not in self.layers:
            hint = _nearest(name, self.layers)
            raise DriftsightError(f"{self.name} has no layer {name!r} that runs once per picture.{hint}")
        return network.get_submodule(name)

    @cached_property
    def _survey(self) -> tuple[list[str], str | None]:
        return ([], None) if self.is_black_box else survey(self.network, self.size)


def _nearest(wanted: str, names: list[str]) -> str:
    near = [name for name in names if wanted in name.split() or name.endswith(f".{wanted}")]
    near = list(dict.fromkeys(near + get_close_matches(wanted, names)))[:5]
    return f" The nearest: {', '.join(near)}." if near else ""
