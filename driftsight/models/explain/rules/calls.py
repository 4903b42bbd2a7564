"""Catches every operation between the inputs and the score."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode

from driftsight.models.explain.methods import UnfitMethodError
from driftsight.models.explain.question import Question

RECTIFIERS = {"relu", "relu6", "hardtanh"}
OTHER_ACTIVATIONS = {
    "gelu",
    "silu",
    "mish",
    "hardswish",
    "elu",
    "selu",
    "leaky_relu",
    "prelu",
    "softplus",
    "tanh",
}
WEIGHTED = {"conv2d", "conv1d", "conv_transpose2d", "linear"}
MAX_POOLS = {"max_pool2d", "adaptive_max_pool2d"}
# Dropout and batch norm are linear once a model is trained.
_LINEAR = WEIGHTED | set(
    """add sub rsub neg sum mean avg_pool2d adaptive_avg_pool2d batch_norm dropout dropout2d interpolate pad
    cat stack chunk split getitem get view reshape flatten unflatten squeeze unsqueeze permute transpose
    expand flip pixel_shuffle contiguous clone to float type_as""".split()  # noqa: SIM905
)


@dataclass(frozen=True)
class Call:
    name: str
    function: Callable[..., Any]
    args: tuple[Any, ...]
    kwargs: dict[str, Any]

    def run(self, *first: Any) -> Tensor:
        """With other leading arguments. The first is copied, since the function may work in place."""
        head, *rest = (*first, *self.args[len(first) :])
        output: Tensor = self.function(
            head.clone() if isinstance(head, Tensor) else head, *rest, **self.kwargs
        )
        return output

    def argument(self, position: int, name: str, default: Any = None) -> Any:
        return self.args[position] if position < len(self.args) else self.kwargs.get(name, default)

    @property
    def varying(self) -> list[Tensor]:
        """The arguments that depend on the inputs. Weights are frozen."""
        given = [*self.args, *self.kwargs.values()]
        flat = [one for each in given for one in (each if isinstance(each, list | tuple) else [each])]
        return [one for one in flat if isinstance(one, Tensor) and one.requires_grad]

    @property
    def is_linear(self) -> bool:
        if self.name in ("mul", "matmul"):
            return len(self.varying) == 1
        if self.name in ("div", "truediv"):
            return len(self.varying) == 1 and self.varying[0] is self.args[0]
        if self.name == "batch_norm":
            return not self.argument(5, "training")
        return self.name in _LINEAR


class Rules(TorchFunctionMode):
    """While it is entered, values stay as they are, and gradients follow `stand_in`."""

    def stand_in(self, call: Call, output: Tensor) -> Tensor | None:
        """A tensor whose gradient takes the place of the output's. None keeps the true one."""
        raise NotImplementedError

    def passes_back(self, call: Call, output: Tensor) -> None:
        """Sees the output as the network will."""

    def applied_to(self, question: Question) -> Question:
        def score(inputs: Tensor) -> Tensor:
            with self:
                return question.score(inputs)

        return replace(question, score=score)

    def refuse(self, call: Call) -> UnfitMethodError:
        return UnfitMethodError(f"it has no rule for the operation {call.name}")

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        spelt = func.__name__.partition(".")[0]
        call = Call(spelt.strip("_"), func, tuple(args), kwargs or {})
        if not call.varying:
            return func(*args, **call.kwargs)
        in_place = call.kwargs.get("inplace") or (spelt.endswith("_") and not spelt.endswith("__"))
        if in_place:
            call = Call(call.name, func, (args[0].clone(), *args[1:]), call.kwargs)
        output = call.run() if in_place else func(*args, **call.kwargs)
        main = output[0] if isinstance(output, tuple) and output else output
        if call.name == "setitem":
            self.stand_in(call, args[0])
        elif isinstance(main, Tensor) and main.requires_grad:
            if (stand_in := self.stand_in(call, main)) is not None:
                main = main.detach() + (stand_in - stand_in.detach())
                output = (main, *output[1:]) if isinstance(output, tuple) else main
            self.passes_back(call, main)
        return args[0].copy_(output) if in_place else output


def ratio(above: Tensor, below: Tensor) -> Tensor:
    """A constant, which is 0 where `below` is as good as 0."""
    return torch.where(below.abs() > 1e-9, above / below, 0).detach()
