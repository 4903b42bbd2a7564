"""Reads and replaces what a network's layers give, and lays it out over the picture."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial

import torch
from torch import Tensor, nn

# From a batch to N x classes.
Forward = Callable[[Tensor], Tensor]

# Class, distillation and register tokens, which come before those of the patches.
MOST_EXTRA_TOKENS = 8
# A shorter sequence is of something else, such as the road model's frames.
FEWEST_PATCHES = 16


@contextmanager
def tapped(layer: nn.Module, change: Callable[[Tensor], Tensor]) -> Iterator[None]:
    """The network goes on with a copy of what `change` returns, since later layers may work in place."""

    def hook(_module: nn.Module, _inputs: object, output: object) -> object:
        if type(output) is tuple and output and isinstance(output[0], Tensor):
            return (change(output[0]).clone(), *output[1:])
        return change(output).clone() if isinstance(output, Tensor) else output

    with layer.register_forward_hook(hook):
        yield


class _ReachedError(Exception):
    """Spares the layers after the one that is asked for."""


def activations(forward: Forward, layer: nn.Module, inputs: Tensor) -> Tensor:
    def stop(output: Tensor) -> Tensor:
        raise _ReachedError(output)

    try:
        with tapped(layer, stop):
            forward(inputs)
    except _ReachedError as reached:
        output: Tensor = reached.args[0]
        return output
    raise ValueError("The layer is no part of the forward pass.")


def as_maps(values: Tensor, shape: tuple[int, ...]) -> Tensor | None:
    """N x channels x h x w, from feature maps or tokens of pictures whose `shape` ends in H, W."""
    aspect = shape[-2] / shape[-1]

    def misfit(rows: int, columns: int) -> float:
        return abs(rows - aspect * columns) / (1 + aspect)

    if values.ndim == 4:
        channels_last = misfit(*values.shape[1:3]) < 1 <= misfit(*values.shape[2:])
        maps = values.permute(0, 3, 1, 2) if channels_last else values
        return maps if maps.shape[2:].numel() > 1 else None
    if values.ndim == 3:
        for patches in range(
            values.shape[1], max(values.shape[1] - MOST_EXTRA_TOKENS, FEWEST_PATCHES) - 1, -1
        ):
            rows = max(round((patches * aspect) ** 0.5), 1)
            if patches % rows == 0 and misfit(rows, patches // rows) < 0.45:
                return values[:, -patches:].transpose(1, 2).reshape(len(values), -1, rows, patches // rows)
    return None


def neurons(values: Tensor, shape: tuple[int, ...]) -> Tensor:
    """N x neurons. A neuron of a feature map is a channel, averaged over the picture."""
    maps = as_maps(values, shape)
    return values.flatten(1) if maps is None else maps.mean((2, 3))


def survey(network: nn.Module, size: tuple[int, int]) -> tuple[list[str], str | None]:
    """The layers that run once per picture, in order, and the last feature map that bears on the answer."""
    seen: dict[str, list[Tensor]] = defaultdict(list)

    def keep(name: str, output: Tensor) -> Tensor:
        seen[name].append(output)
        return output

    pictures = torch.rand(1, 3, *size[::-1], generator=torch.Generator().manual_seed(0), requires_grad=True)
    with ExitStack() as hooks, torch.enable_grad():
        for name, module in list(network.named_modules())[1:]:
            hooks.enter_context(tapped(module, partial(keep, name)))
        answer = network(pictures).max()
    outputs = {
        name: output
        for name, (output, *again) in seen.items()
        if not again and output.requires_grad and output.ndim > 1 and len(output) == 1
    }
    if not outputs or not answer.requires_grad:
        return [], None
    gradients = torch.autograd.grad(answer, list(outputs.values()), materialize_grads=True)
    # After a transformer's last attention only the class token counts, and the patches have no gradient.
    maps = [
        name
        for name, gradient in zip(outputs, gradients, strict=True)
        if (laid_out := as_maps(gradient, pictures.shape)) is not None and laid_out.any()
    ]
    if maps and outputs[maps[-1]].ndim == 3:
        maps = [name for name in maps if isinstance(network.get_submodule(name), nn.LayerNorm)] or maps
    return list(outputs), maps[-1] if maps else None
