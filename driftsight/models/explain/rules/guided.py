"""DeconvNet (Zeiler and Fergus, 2014) and guided backpropagation (Springenberg et al., 2015)."""

from torch import Tensor

from driftsight.models.explain.gradients import saliency
from driftsight.models.explain.methods import UnfitMethodError
from driftsight.models.explain.question import Question
from driftsight.models.explain.rules.calls import OTHER_ACTIVATIONS, RECTIFIERS, Call, Rules


class _PositiveOnly(Rules):
    """A ReLU passes back only positive gradients; if `gated`, only where it was active too."""

    def __init__(self, gated: bool) -> None:
        super().__init__()
        self._gated = gated

    def stand_in(self, call: Call, output: Tensor) -> Tensor | None:
        if call.name in OTHER_ACTIVATIONS:
            raise UnfitMethodError(f"it is defined for ReLU, and the model uses {call.name}")
        if call.name not in RECTIFIERS:
            return None
        passed = (output if self._gated else call.varying[0]).clone()
        passed.register_hook(Tensor.relu)  # type: ignore[no-untyped-call]
        return passed


def deconvnet(question: Question) -> Tensor:
    return saliency(_PositiveOnly(gated=False).applied_to(question))


def guided_backprop(question: Question) -> Tensor:
    return saliency(_PositiveOnly(gated=True).applied_to(question))
