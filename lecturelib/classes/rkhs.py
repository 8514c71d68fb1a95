"""The reproducing kernel Hilbert space of a kernel, as a hypothesis class."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from lecturelib._numerics.gram import (
    is_clear,
    require_kernel,
    require_resolved,
    ridge_weights,
    spectrum,
)
from lecturelib._numerics.kernel_newton import minimise_kinked, minimise_smooth
from lecturelib._numerics.one_variable import Derivatives
from lecturelib._support.batches import Batch, by_kind
from lecturelib._support.checks import Array, as_floats, frozen
from lecturelib._support.errors import ConvergenceError, require_at_most
from lecturelib._support.shortcuts import is_plain
from lecturelib._support.sweeps import Sweep
from lecturelib._support.tables import name_of
from lecturelib.classes.hypothesis import HypothesisClass, erm
from lecturelib.classes.kernels import Kernel
from lecturelib.classes.linear import Linear
from lecturelib.classes.solvers import require_solvable
from lecturelib.laws import Law
from lecturelib.losses import Loss, ScalarLoss
from lecturelib.predictors import Rule

MAX_POINTS = 5000  # a fit holds n² numbers, and takes n³ steps
BLOCK = 2**16  # values of the kernel that a prediction holds at once


@dataclass(frozen=True, eq=False, repr=False)
class KernelExpansion(Rule):
    """The score x ↦ Σᵢ αᵢ κ(xᵢ, x), with the weights ``alpha`` and the points ``X``."""

    kernel: Kernel
    X: Array
    alpha: Array

    def __repr__(self) -> str:
        return f"<sum of {len(self.X)} terms of {self.kernel!r}>"

    @property
    def dim(self) -> int:
        return int(self.X.shape[1])

    @property
    def norm(self) -> float:
        """‖h‖ = √(αᵀKα)."""
        return math.sqrt(max(float(self.alpha @ self.predict(self.X)), 0.0))

    def predict(self, X: Array) -> Array:
        parts = np.array_split(X, min(len(X), 1 + len(X) * len(self.X) // BLOCK))
        return np.concatenate(
            [self.alpha @ self.kernel.gram(self.X, each) for each in parts], -1
        )

    def edges(self) -> Array:
        known = self.kernel.edges(self.X[:, 0]) if self.dim == 1 else None
        return np.empty(0) if known is None else known

    @property
    def trusted(self) -> bool:
        return self.dim == 1 and self.kernel.edges(self.X[:, 0]) is not None


@dataclass(frozen=True)
class RKHS(HypothesisClass[Rule]):
    """The functions of a kernel's Hilbert space, with no intercept. Ridge acts on ‖h‖².

    ``kernel`` is a `Kernel`, or any function from two arrays of inputs to their Gram matrix.
    `erm` minimises any convex loss plus ridge·‖h‖², for up to 5,000 points, and returns a
    `KernelExpansion`. Under the square loss α = (K + n·ridge·I)⁻¹y, so scikit-learn's
    ``KernelRidge`` takes ``alpha = n * ridge``. With no ridge the fit has the least norm.

    >>> import lecturelib as ll
    >>> h = ll.erm(RKHS(ll.MinKernel()), ll.SquareLoss(), [0.5, 1.0], [1.0, 0.0])
    >>> h([0.25, 0.75]).round(6).tolist(), round(h.norm, 6)
    ([0.5, 0.5], 2.0)
    """

    kernel: Callable[[Array, Array], Array]
    stack_size = 50
    predicts_scores = True

    def __post_init__(self) -> None:
        if isinstance(self.kernel, type) or not callable(self.kernel):
            raise TypeError(
                "Expected a kernel, such as GaussianKernel(0.5) with its brackets, or a "
                f"function of two arrays of inputs; got {self.kernel!r}."
            )

    def __repr__(self) -> str:
        return f"RKHS({name_of(self.kernel)})"

    @cached_property
    def _kernel(self) -> Kernel:
        kernel = self.kernel
        return (
            kernel
            if isinstance(kernel, Kernel) and is_plain(kernel, Kernel)
            else _Given(kernel)
        )

    def fit(self, loss: Loss, X: Array, y: Array, ridge: float) -> KernelExpansion:
        if loss.is_log:
            raise ValueError("A kernel fit is one score. For two classes, use LogisticLoss().")
        K = self._gram(X, ridge)
        alpha = (
            ridge_weights(K, y, [ridge])[0]
            if loss.is_square
            else _weights(K, loss, X, y, ridge)
        )
        return KernelExpansion(self._kernel, frozen(X), frozen(alpha))

    @classmethod
    def fit_together(
        cls, members: Sequence[tuple[Self, float]], loss: Loss, X: Array, y: Array
    ) -> Sequence[Batch[Rule]]:
        """Under the square loss, the ridges of one kernel share each Gram matrix."""
        if not loss.is_square:
            return super().fit_together(members, loss, X, y)

        def fit(kin: list[tuple[Self, float]]) -> Sequence[Batch[Rule]]:
            H, ridges = kin[0][0], [ridge for _, ridge in kin]
            alphas = [
                ridge_weights(H._gram(A, min(ridges)), b, ridges)
                for A, b in zip(X, y, strict=True)
            ]
            return _Ridges(H._kernel, frozen(X), frozen(alphas)).batches()

        return by_kind(members, lambda each: each[0], fit)

    def best(self, loss: Loss, P: Law) -> Rule:
        raise NotImplementedError(
            f"The best member of {self!r} is not known. In a space this large, the risk often "
            "approaches R* and never reaches it. Use excess_risk or bias_variance, or pass "
            "ERM(RKHS(kernel), loss, ridge) to decompose as the algorithm for another class."
        )

    def _gram(self, X: Array, ridge: float) -> Array:
        advice = "Use fewer points, or Linear() on a few features."
        require_at_most(MAX_POINTS, len(X), "This kernel fit has {} points", advice)
        with np.errstate(over="ignore"):
            K = as_floats(self._kernel.gram(X, X), "The Gram matrix")
        if not self._kernel.is_proved:
            require_kernel(K)
        sizes = np.where(X.any(axis=0), np.abs(X).max(axis=0), 1.0)
        if sizes.max() > 30 or sizes.min() < 1 / 30:
            require_resolved(K, ridge, lambda: self._kernel.gram(X / sizes, X / sizes))
        return K


def _weights(K: Array, loss: Loss, X: Array, y: Array, ridge: float) -> Array:
    """The α that minimises the mean loss of the scores Kα, plus ridge·αᵀKα."""
    scalar = require_solvable(loss)
    if (scalar.dual or scalar.log_odds_share) and is_clear(K, ridge):
        # Equal observations become one, whose loss counts several times.
        _, rows, place, counts = np.unique(
            np.column_stack([X, y]),
            return_index=True,
            return_inverse=True,
            return_counts=True,
            axis=0,
        )
        with suppress(ConvergenceError):  # the slower way below is better conditioned
            if len(rows) == len(y):
                return _by_newton(K, scalar, y, counts, ridge)
            alpha = _by_newton(K[np.ix_(rows, rows)], scalar, y[rows], counts, ridge)
            return np.asarray((alpha / counts)[place])
    # By the representer theorem, this is a linear fit to the rows of a root of K.
    values, vectors = spectrum(K, ridge)
    vectors, roots = vectors[:, values > 0], np.sqrt(values[values > 0])
    if not len(roots):
        return np.zeros(len(y))
    return np.asarray(
        vectors @ (erm(Linear(False), loss, vectors * roots, y, ridge).coef / roots)
    )


def _by_newton(K: Array, loss: ScalarLoss, y: Array, counts: Array, ridge: float) -> Array:
    (offset, sign), shift = loss.argument_line(y), 2 * counts.sum() * ridge
    if (dual := loss.dual) and not dual.curvature:
        low, high = counts * np.sort([sign * dual.low, sign * dual.high], axis=0)
        return minimise_kinked(K, sign * (offset - dual.shift), low, high, shift)

    def derivatives(scores: Array) -> Derivatives:
        value, slope, curvature = loss.derivatives(offset + sign * scores)
        return counts * value, counts * sign * slope, counts * curvature

    return minimise_smooth(K, np.zeros(len(y)), derivatives, shift, np.zeros(len(y)))


@dataclass(frozen=True)
class _Given(Kernel):
    """A user's function, whose answers are checked."""

    function: Callable[[Array, Array], Array]

    def __repr__(self) -> str:
        return name_of(self.function)

    def gram(self, A: Array, B: Array) -> Array:
        K = as_floats(self.function(A.copy(), B.copy()), "The Gram matrix")
        if K.shape != (len(A), len(B)):
            raise ValueError(
                f"For {len(A)} and {len(B)} inputs, one per row, a kernel must return a matrix "
                f"of shape {len(A), len(B)}; {self!r} returned shape {K.shape}."
            )
        return K


class _Ridges(Sweep):
    """Several ridges, whose weights ``(B, L, n)`` multiply the same values of the kernel."""

    def __init__(self, kernel: Kernel, X: Array, alphas: Array) -> None:
        super().__init__(alphas.shape[1], len(X))
        self.kernel, self.X, self.alphas = kernel, X, alphas

    def member(self, learner: int, sample: int) -> Rule:
        return KernelExpansion(self.kernel, self.X[sample], self.alphas[sample, learner])

    def values(self, sample: int, X: Array) -> Array:
        return KernelExpansion(self.kernel, self.X[sample], self.alphas[sample]).predict(X)

    def edges(self, sample: int) -> Array:
        return np.tile(self.member(0, sample).edges(), (self.learners, 1))
