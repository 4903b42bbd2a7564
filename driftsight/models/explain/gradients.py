"""The methods that use the network's true gradients. Each gives a value for every input."""

from captum.attr import InputXGradient, IntegratedGradients, NoiseTunnel, Saliency
from torch import Tensor

from driftsight.models.explain.question import Question

# Gradients keep every layer's activations, so their batches are small.
BATCH = 4
NOISY_COPIES = 24
# The noise's deviation, as a share of the inputs' range.
NOISE = 0.15
PATH_STEPS = 48


def saliency(question: Question) -> Tensor:
    values: Tensor = Saliency(question.score).attribute(_leaf(question), target=0, abs=True)
    return values


def smoothgrad(question: Question) -> Tensor:
    values: Tensor = NoiseTunnel(Saliency(question.score)).attribute(
        _leaf(question),
        nt_samples=question.samples or NOISY_COPIES,
        nt_samples_batch_size=BATCH,
        stdevs=NOISE * float(question.inputs.max() - question.inputs.min()),
        target=0,
    )
    return values


def input_x_gradient(question: Question) -> Tensor:
    values: Tensor = InputXGradient(question.score).attribute(_leaf(question), target=0)
    return values


def integrated_gradients(question: Question) -> Tensor:
    values: Tensor = IntegratedGradients(question.score).attribute(
        question.inputs,
        question.baseline,
        target=0,
        n_steps=question.samples or PATH_STEPS,
        internal_batch_size=BATCH,
    )
    return values


def _leaf(question: Question) -> Tensor:
    return question.inputs.clone().requires_grad_()
