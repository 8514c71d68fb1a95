"""Design matrices, their factorisation, and least squares.

A score is Σⱼ wⱼ φⱼ(x), in a basis φ that suits the sample. Least squares needs only the
triangular factor R of the design matrix, and a smaller class needs only a corner of it.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np
import scipy

from lecturelib._numerics.stacks import COLUMNS, EPSILON, r_factor, times
from lecturelib._support.checks import Array

Built = TypeVar("Built", covariant=True)
WELL_CONDITIONED = 100.0  # normal equations square the condition number: 4 digits lost at most
STIFF = 1e5  # a penalty that leaves a condition number above this needs pivoting


@dataclass(frozen=True, eq=False)
class Design(Generic[Built]):
    """A basis of k functions for each of B samples of size n."""

    #: ``(B, k, n)``: the functions at the sample's points. A constant one comes first.
    features: Array
    #: ``(B, k, k)``, upper triangular: turns weights into the coefficients that ridge sees.
    penalised: Array
    #: ``(B, k)``: how much of each feature may be mere rounding of the inputs.
    rounding: Array
    #: Makes score functions from weights ``(B, k)``, or from any number of rows if B = 1.
    build: Callable[[Array], Built]
    has_intercept: bool = True


@dataclass(frozen=True, eq=False)
class Frame:
    """Coordinates v, with weights w = ``axes``·v, in which a fit is well conditioned.

    They reach only the weights of least norm among those that predict alike on the sample.
    """

    axes: Array  # (B, k, k), with a zero column for each dimension that the sample lacks
    root: Array  # (B, k, k): the ridge term is ‖root·v‖²
    least_squares: Array  # (B, k): the v that minimises the penalised mean squared error


class Factorisation:
    """R and c such that the mean squared error of weights w is ‖Rw − c‖² plus a constant."""

    def __init__(self, design: Design[object], y: Array) -> None:
        self.design = design
        self.R, self.c, inverse = _triangular(design.features, y)
        size, n = design.features.shape[1:]
        lengths = np.linalg.norm(self.R, axis=1)
        self.noise = design.rounding + EPSILON * (8 * size + np.sqrt(n)) * lengths + 1e-150
        # Entry j of these tables speaks of the class made of the first j + 1 functions.
        self.regular = _condition(inverse, self.noise) < 0.1
        self.by_ridge = {0.0: (inverse, self.c, _condition(inverse, lengths))}

    def _penalised(self, ridge: float) -> tuple[Array, Array, Array]:
        """R⁻¹, c and the condition numbers, once the ridge term is part of ‖Rw − c‖²."""
        if ridge not in self.by_ridge:
            stack = np.concatenate([np.sqrt(ridge) * self.design.penalised, self.R], axis=1)
            right = np.concatenate([np.zeros_like(self.c), self.c], axis=1)
            both = r_factor(np.concatenate([stack, right[:, :, None]], axis=2))[:, :-1]
            inverse, lengths = _invert(both[:, :, :-1]), np.hypot.reduce(stack, axis=1)
            self.by_ridge[ridge] = inverse, both[:, :, -1], _condition(inverse, lengths)
        return self.by_ridge[ridge]

    def frame(self, size: int, ridge: float) -> Frame:
        """Coordinates for the class made of the first ``size`` functions."""
        inverse, target, condition = self._penalised(ridge)
        regular = self.regular[:, size - 1] & ((condition[:, size - 1] < STIFF) | (not ridge))
        plain = regular & (condition[:, size - 1] < WELL_CONDITIONED)
        axes = np.where(regular[:, None, None], inverse[:, :size, :size], 0.0)
        solution = target[:, :size].copy()
        # Well-conditioned features are left unmixed, so that an outlier stays in its own.
        solution[plain], axes[plain] = times(axes[plain], solution[plain]), np.eye(size)
        root = np.zeros_like(axes)
        if ridge:
            root = np.sqrt(ridge) * self.design.penalised[:, :size, :size] @ axes
        for b in np.flatnonzero(~regular).tolist():
            found, tall, v = self._pivoted(b, size, ridge)
            rank = len(v)
            axes[b, :, :rank], solution[b] = found, np.pad(v, (0, size - rank))
            root[b] = np.eye(size)  # holds the unused coordinates at zero
            root[b, :rank, :rank] = r_factor(tall)
        return Frame(axes, root, solution)

    def _pivoted(self, b: int, size: int, ridge: float) -> tuple[Array, Array, Array]:
        """The axes, the penalty's square root and the solution for one awkward sample."""
        R, penalised = self.R[b, :size, :size], self.design.penalised[b, :size, :size]
        keep, null = _null_space(R, self.noise[b, :size])
        axes = np.eye(size)[:, keep]
        if not len(keep):
            return axes, np.zeros((0, 0)), np.zeros(0)
        if null.size:
            # Add to each axis the function that vanishes on the sample and shortens it most.
            Q, inverse = graded_qr(penalised @ null)
            axes = axes - null @ (inverse @ (Q.T @ penalised[:, keep]))
        Q, inverse = graded_qr(np.vstack([R[:, keep], np.sqrt(ridge) * penalised @ axes]))
        return axes @ inverse, Q[size:], Q[:size].T @ self.c[b, :size]


def _triangular(features: Array, y: Array) -> tuple[Array, Array, Array]:
    """R, c and R⁻¹: by Cholesky where that is accurate, and by the slower QR elsewhere."""
    size, n = features.shape[1:]
    gram = features @ features.mT / n
    try:
        R = np.linalg.cholesky(gram).mT
    except np.linalg.LinAlgError:
        R = np.zeros_like(gram)
    inverse = _invert(R)
    lengths = np.sqrt(gram.diagonal(axis1=1, axis2=2))
    hard = ~(_condition(inverse, lengths)[:, -1] < WELL_CONDITIONED)
    inverse[hard] = 0.0
    c = times(inverse.mT, times(features, y) / n)
    if hard.any():
        both = np.zeros((int(hard.sum()), size + 1, size + 1))
        for start in range(0, n, COLUMNS):
            part = slice(start, start + COLUMNS)
            rows = np.concatenate([features[hard, :, part], y[hard, None, part]], axis=1)
            both = r_factor(np.concatenate([rows, both.mT], axis=2).mT)
        R[hard], c[hard] = both[:, :size, :size] / np.sqrt(n), both[:, :size, size] / np.sqrt(n)
        inverse[hard] = _invert(R[hard])
    return R, c, inverse


def _invert(R: Array) -> Array:
    """Invert upper triangular matrices. From a zero pivot on, the columns are not finite."""
    lost = np.logical_or.accumulate(~(np.abs(R.diagonal(0, 1, 2)) > 1e-300), axis=1)[:, None]
    return np.where(lost, np.nan, np.linalg.inv(np.where(lost, np.eye(R.shape[1]), R)))


def _condition(inverse: Array, units: Array) -> Array:
    """The norm of each leading corner of R⁻¹, with the features measured in these units."""
    with np.errstate(all="ignore"):
        norms: Array = np.sqrt(np.square(inverse * units[:, :, None]).sum(axis=1).cumsum(1))
    return norms


def _null_space(R: Array, noise: Array) -> tuple[Array, Array]:
    """Independent columns, and a basis of the weights that give zero to within the noise."""
    U, order = scipy.linalg.qr(R / noise, mode="r", pivoting=True)
    rank = int((np.abs(U.diagonal()) > 1).sum())
    keep, drop = order[:rank], order[rank:]
    inverse = _invert(U[None, :rank, :rank])[0]
    shares = inverse @ U[:rank, rank:]
    # A share that rounding could explain must be exactly zero, or else the least norm would
    # trade it against a feature whose unit is many orders of magnitude smaller.
    shares[np.abs(shares) < np.linalg.norm(inverse, axis=1)[:, None]] = 0.0
    null = np.zeros((len(noise), len(drop)))
    null[keep], null[drop] = -shares * noise[drop] / noise[keep, None], np.eye(len(drop))
    return keep, null


def graded_qr(A: Array) -> tuple[Array, Array]:
    """Q with orthonormal columns and W with A·W = Q, even if rows differ hugely in size."""
    rows = np.argsort(-np.abs(A).max(axis=1))
    Q, R, columns = scipy.linalg.qr(A[rows], mode="economic", pivoting=True)
    return Q[np.argsort(rows)], _invert(R[None])[0][np.argsort(columns)]
