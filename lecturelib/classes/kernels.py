"""The usual kernels. Any function from ``(A, B)`` to their Gram matrix is a kernel too."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import scipy
from numpy.typing import ArrayLike

from lecturelib._support.checks import Array, as_count, as_inputs, as_positive, set_fields
from lecturelib._support.shortcuts import HasShortcuts


class Kernel(HasShortcuts, ABC):
    """A function κ: ``kernel(A, B)`` is the matrix of κ(a, b) over the rows of A and of B."""

    shortcuts: ClassVar = {"gram": ("is_proved", "edges")}
    #: Whether it is known to be positive semidefinite, so that no fit need check.
    is_proved = False

    @abstractmethod
    def gram(self, A: Array, B: Array) -> Array:
        """The ``(m, n)`` matrix, for clean arrays ``(m, d)`` and ``(n, d)``."""

    def __call__(self, A: ArrayLike, B: ArrayLike) -> Array:
        left = as_inputs(A)
        return self.gram(left, as_inputs(B, left.shape[1]))

    def edges(self, x: Array) -> Array | None:
        """Points of the line between which every κ(xᵢ, ·) varies slowly, if they are known."""
        return None


@dataclass(frozen=True)
class PolynomialKernel(Kernel):
    """(a·b + offset)^degree. The degree 1 with the offset 0 gives the linear kernel.

    >>> PolynomialKernel(2)([1, 2], [3]).tolist()
    [[16.0], [49.0]]
    """

    degree: int
    offset: float = 1.0
    is_proved = True

    def __post_init__(self) -> None:
        offset = as_positive(self.offset, "offset", zero=True)
        set_fields(self, degree=as_count(self.degree, "degree"), offset=offset)

    def gram(self, A: Array, B: Array) -> Array:
        return np.asarray((A @ B.T + self.offset) ** self.degree)

    def edges(self, x: Array) -> Array:
        return np.empty(0)


@dataclass(frozen=True)
class GaussianKernel(Kernel):
    """exp(−‖a − b‖² / (2·bandwidth²)). scikit-learn's ``gamma`` is 1/(2·bandwidth²).

    >>> GaussianKernel(1.0)([0], [0, 2]).round(3).tolist()
    [[1.0, 0.135]]
    """

    bandwidth: float
    is_proved = True

    def __post_init__(self) -> None:
        set_fields(self, bandwidth=as_positive(self.bandwidth, "bandwidth"))

    def gram(self, A: Array, B: Array) -> Array:
        exponents = scipy.spatial.distance.cdist(A, B, "sqeuclidean")
        exponents *= -0.5 / self.bandwidth**2
        # The floor spares later products from subnormal numbers, which are very slow.
        return np.asarray(np.exp(exponents.clip(-300, out=exponents), out=exponents))

    def edges(self, x: Array) -> Array:
        cell = 4 * self.bandwidth
        return np.asarray(cell * np.unique(np.round(x / cell)[:, None] + [-2, -1, 0, 1, 2]))


@dataclass(frozen=True)
class MinKernel(Kernel):
    """min(a, b), for numbers that are not negative. Its norm is ‖h‖² = ∫ h′², with h(0) = 0.

    >>> MinKernel()([0.2, 0.7], [0.5]).tolist()
    [[0.2], [0.5]]
    """

    is_proved = True

    def gram(self, A: Array, B: Array) -> Array:
        if A.shape[1] != 1 or min(A.min(), B.min()) < 0:
            raise ValueError(
                "min(a, b) is a kernel only for single inputs that are at least 0. Shift the "
                "inputs, as with NoisyCurve(..., interval=(0, 1))."
            )
        return np.asarray(np.minimum(A, B.T))

    def edges(self, x: Array) -> Array:
        return x
