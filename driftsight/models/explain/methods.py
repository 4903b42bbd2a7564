"""The attribution methods by name. Importing this needs no torch."""

from driftsight.errors import DriftsightError

# These only ask the model for answers, so they work on any.
BLACK_BOX_METHODS = ("occlusion", "lime", "shapley")
METHODS = (
    "saliency",
    "smoothgrad",
    "deconvnet",
    "guided-backprop",
    "gradcam",
    "guided-gradcam",
    "input-x-gradient",
    "lrp",
    "deep-taylor",
    "integrated-gradients",
    "deeplift",
    *BLACK_BOX_METHODS,
)
_LONG_NAMES = {
    "guided-backpropagation": "guided-backprop",
    "input-times-gradient": "input-x-gradient",
    "shapley-sampling": "shapley",
}


class UnfitMethodError(DriftsightError):
    """The method cannot be right for this architecture."""


def method_named(name: str) -> str:
    """
    >>> method_named("Grad-CAM"), method_named("input_times_gradient")
    ('gradcam', 'input-x-gradient')
    """
    for spelling, method in ({method: method for method in METHODS} | _LONG_NAMES).items():
        if spelling.replace("-", "") == "".join(filter(str.isalnum, name.lower())):
            return method
    raise DriftsightError(f"There is no method {name!r}. Choose from {', '.join(METHODS)}.")
