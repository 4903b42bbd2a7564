"""DeconvNet (Zeiler and Fergus, 2014) and guided backpropagation (Springenberg et al., 2015)."""

from torch import Tensor

from driftsight.models.explain.gradients import saliency
from driftsight.models.explain.methods import UnfitMethodError
from driftsight.models.explain.question import Question
from driftsight.models.explain.rules.calls import MAX_POOLS, OTHER_ACTIVATIONS, RECTIFIERS, Call, Rules


class _PositiveOnly(Rules):
    """A ReLU passes back only positive gradients; if `gated`, only where it was active too."""

    def __init__(self, gated: bool) -> None:
        super().__init__()
        self._gated, self._met_rectifier = gated, False
        self._nonlinear: str | None = None

    def explain(self, question: Question) -> Tensor:
        values = saliency(self.applied_to(question))
        # An activation that is written out by hand would leave plain saliency.
        if self._nonlinear and not self._met_rectifier:
            raise _unfit(self._nonlinear)
        return values

    def stand_in(self, call: Call, output: Tensor) -> Tensor | None:
        if call.name in OTHER_ACTIVATIONS:
            raise _unfit(call.name)
        if call.name not in RECTIFIERS:
            if not (call.is_linear or call.name in MAX_POOLS):
                self._nonlinear = self._nonlinear or call.name
            return None
        self._met_rectifier = True
        passed = (output if self._gated else call.varying[0]).clone()
        passed.register_hook(Tensor.relu)  # type: ignore[no-untyped-call]
        return passed


def _unfit(operation: str) -> UnfitMethodError:
    return UnfitMethodError(f"it is defined for ReLU, and the model uses {operation}")


def deconvnet(question: Question) -> Tensor:
    return _PositiveOnly(gated=False).explain(question)


def guided_backprop(question: Question) -> Tensor:
    return _PositiveOnly(gated=True).explain(question)
