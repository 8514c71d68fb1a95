"""Polynomials of one variable, held in Newton's form.

The basis is φ₀ = 1 and φⱼ₊₁(x) = φⱼ(x)·(x − nodeⱼ)/scaleⱼ. Powers of x are the case of zero
nodes, and are nearly collinear on inputs such as calendar years. With the nodes spread over
the data, the same polynomial is a sum of terms of moderate size.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import scipy
from numpy.typing import ArrayLike

from lecturelib._numerics.stacks import times
from lecturelib._support.checks import Array, as_floats, frozen, set_fields
from lecturelib.classes.fits import Fits
from lecturelib.predictors import Rule


def to_powers(nodes: Array, scales: Array) -> Array:
    """``(B, p + 1, p + 1)``: column j holds the coefficients of φⱼ, in increasing powers."""
    count, degree = nodes.shape
    table = np.zeros((count, degree + 1, degree + 1))
    table[:, 0, 0] = 1.0
    for j in range(degree):
        table[:, 1:, j + 1] = table[:, :-1, j]
        table[:, :, j + 1] -= nodes[:, j, None] * table[:, :, j]
        table[:, :, j + 1] /= scales[:, j, None]
    return table


@dataclass(frozen=True, eq=False, repr=False)
class PolynomialFits(Fits["Polynomial"]):
    """B polynomials of degree at most p, each in a basis of its own."""

    nodes: Array  # (B, p)
    scales: Array  # (B, p)
    dim = 1

    @property
    def coef(self) -> Array:
        """The coefficients ``(B, p + 1)``, in increasing powers of x."""
        return times(to_powers(self.nodes, self.scales), self.weights)

    def member(self, index: int) -> "Polynomial":
        return Polynomial.from_form(self.take(np.array([index])))

    def evaluate(self, X: Array) -> Array:
        x = X[:, :, 0]
        values = np.repeat(self.weights[:, -1:], x.shape[1], axis=1)
        for j in reversed(range(self.nodes.shape[1])):  # Horner's rule
            values *= (x - self.nodes[:, j, None]) / self.scales[:, j, None]
            values += self.weights[:, j, None]
        return values

    def crossings(self, level: float) -> Array:
        weights, (count, degree) = self.weights, self.nodes.shape
        if not degree:
            return np.empty((count, 0))
        # At a root, the values of the basis form an eigenvector of multiplication by x.
        lower, first = weights[:, :-1] - level * np.eye(1, degree), self.nodes[:, :1]
        tiny = 1e-12 * np.abs(lower).max(axis=1, keepdims=True) + 1e-300
        matrix = np.eye(degree) * (self.nodes - first)[:, None]
        matrix += np.eye(degree, k=1) * self.scales[:, :, None]
        matrix[:, -1] -= (
            self.scales[:, -1:] * lower / np.where(weights[:, -1:], weights[:, -1:], tiny)
        )
        return np.asarray(first + np.linalg.eigvals(matrix[:, ::-1, ::-1]).real)

    def affine(self) -> tuple[Array, Array] | None:
        if self.weights[:, 2:].any():
            return None
        coef = np.pad(self.coef, [(0, 0), (0, 1)])
        return coef[:, 1:2], coef[:, 0]


@dataclass(frozen=True, eq=False, init=False)
class Polynomial(Rule):
    """The score x ↦ coef[0] + coef[1]·x + coef[2]·x² + ….

    A fitted polynomial predicts in a stable basis, so call it rather than summing powers.

    >>> Polynomial([1.0, 0.0, 2.0])([0.0, 3.0]).tolist()
    [1.0, 19.0]
    """

    coef: Array
    form: PolynomialFits  # a batch of one
    dim = 1
    trusted = True

    def __init__(self, coef: ArrayLike) -> None:
        weights = frozen(np.atleast_1d(as_floats(coef, "coef")))
        if weights.ndim != 1:
            raise ValueError("coef must be a flat list of numbers, in increasing powers of x.")
        ones = np.ones((1, len(weights) - 1))
        set_fields(self, coef=weights, form=PolynomialFits(weights[None], 0 * ones, ones))

    @classmethod
    def from_form(cls, form: PolynomialFits) -> Self:
        """The one polynomial of a batch, which keeps its basis."""
        polynomial = cls(form.coef[0])
        set_fields(polynomial, form=form)
        return polynomial

    def __repr__(self) -> str:
        return f"Polynomial(coef=[{', '.join(f'{value:.4g}' for value in self.coef)}])"

    @property
    def degree(self) -> int:
        """The highest power, even if its coefficient is zero."""
        return len(self.coef) - 1

    @property
    def power(self) -> int:
        return int(np.flatnonzero(self.form.weights[0]).max(initial=0))

    def predict(self, X: Array) -> Array:
        values: Array = self.form.evaluate(X[None])[0]
        return values

    def affine(self, dim: int) -> tuple[Array, float] | None:
        line = self.form.affine()
        return line and (line[0][0], float(line[1][0]))

    def roots(self) -> Array:
        return self._roots

    @cached_property
    def _roots(self) -> Array:
        weights = self.form.weights[0]
        degree = np.flatnonzero(np.abs(weights) > 1e-150 * np.abs(weights).max()).max(initial=0)
        if not degree:
            return np.empty(0)
        nodes, scales = self.form.nodes[:, :degree], self.form.scales[:, :degree]
        guesses = np.unique(
            PolynomialFits(weights[None, : degree + 1], nodes, scales).crossings(0)
        )
        # Eigenvalues only separate the roots. Each is then located by its change of sign.
        reach = np.abs(guesses).max() + np.abs(scales).max()
        probes = np.concatenate([[-2 * reach], (guesses[1:] + guesses[:-1]) / 2, [2 * reach]])

        def values(x: Any) -> Array:
            with np.errstate(over="ignore"):
                return self.predict(np.reshape(x, (-1, 1))).clip(-1e300, 1e300)

        positive = values(probes) >= 0
        (changes,) = np.nonzero(positive[1:] != positive[:-1])
        left, roots, right = probes[changes], guesses[changes], probes[changes + 1]
        near = 1e-9 * np.minimum(roots - left, right - roots)
        below, above = values([roots - near, roots + near]).reshape(2, -1)
        for i, width in enumerate(near):
            if (below[i] < 0) != (above[i] < 0):  # so short a stretch is a straight line
                roots[i] += width * (below[i] + above[i]) / (below[i] - above[i])
            else:
                roots[i] = scipy.optimize.brentq(
                    lambda x: values(x)[0],
                    left[i],
                    right[i],
                    xtol=1e-6 * width + 1e-300,
                    maxiter=2000,
                )
        return np.asarray(roots)
