"""OODL, of Abdelzad et al. (2019), as the thesis has it: a one-class SVM on the tap that serves best.

scikit-learn fits it. What is stored is the SVM's decision function alone, so scoring needs numpy only.
"""

from collections.abc import Iterator
from itertools import product
from typing import Literal, Self

import numpy as np

from driftsight.detectors.arrays import Floats, StoredFloats
from driftsight.detectors.ood.contract import Scorable, Scorer, doubles
from driftsight.extras import needs_extra

Kernel = Literal["nystroem", "fourier"]

# The thesis's grid. The first of each is what it chose on most of its data sets.
KERNELS: tuple[Kernel, ...] = ("nystroem", "fourier")
NUS = (0.01, 0.1, 0.5)
AVERAGED = (True, False)
COMPONENTS = 300


class OneClassSvm(Scorer):
    kind: Literal["oodl"] = "oodl"
    tap: int
    kernel: Kernel
    nu: float
    averaged: bool
    mean: StoredFloats
    deviation: StoredFloats
    # A column per component. Nystroem: landmarks and their squared lengths. Fourier: frequencies and phases.
    directions: StoredFloats
    offsets: StoredFloats
    weights: StoredFloats

    @classmethod
    def candidates(cls, taps: list[Floats]) -> Iterator[Self]:
        """One for each tap, from the deepest, and each point of the grid."""
        for tap, kernel in product(reversed(range(len(taps))), KERNELS):
            yield from cls._with_kernel(doubles(taps[tap]), tap, kernel)

    @classmethod
    def _with_kernel(cls, features: Floats, tap: int, kernel: Kernel) -> Iterator[Self]:
        with needs_extra("sklearn", "Fitting OODL"):
            from sklearn.kernel_approximation import Nystroem, RBFSampler
            from sklearn.linear_model import SGDOneClassSVM
            from sklearn.preprocessing import StandardScaler

        scaler, gamma = StandardScaler().fit(features), 1 / features.shape[1]
        points = scaler.transform(features)
        if kernel == "nystroem":
            mapping = Nystroem(gamma=gamma, n_components=min(COMPONENTS, len(points)), random_state=0).fit(
                points
            )
            directions, mixing = mapping.components_.T, mapping.normalization_.T
            offsets = np.square(directions).sum(axis=0)
        else:
            mapping = RBFSampler(gamma=gamma, n_components=COMPONENTS, random_state=0).fit(points)
            directions, offsets = mapping.random_weights_, mapping.random_offset_
            mixing = np.eye(COMPONENTS) * np.sqrt(2 / COMPONENTS)
        mapped = mapping.transform(points)
        for nu, averaged in product(NUS, AVERAGED):
            svm = SGDOneClassSVM(nu=nu, average=averaged, random_state=0).fit(mapped)
            yield cls(
                tap=tap,
                kernel=kernel,
                nu=nu,
                averaged=averaged,
                mean=scaler.mean_,
                deviation=scaler.scale_,
                directions=np.ascontiguousarray(directions),
                offsets=offsets,
                weights=mixing @ svm.coef_,
            )

    def scores(self, batch: Scorable) -> Floats:
        points = (batch.features[self.tap] - self.mean) / self.deviation
        products = points @ self.directions
        if self.kernel == "fourier":
            return np.asarray(-np.cos(products + self.offsets) @ self.weights)
        squared_distances = np.square(points).sum(axis=1, keepdims=True) - 2 * products + self.offsets
        return np.asarray(-np.exp(-squared_distances.clip(0) / points.shape[1]) @ self.weights)

    @property
    def settings(self) -> str:
        return f"tap {self.tap + 1}, {self.kernel}, nu {self.nu:g}" + ", averaged" * self.averaged
