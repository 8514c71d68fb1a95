"""Maximise a conditional likelihood, by methods that share no solver with ERM."""

from typing import Any

import numpy as np
import scipy

from lecturelib._support.checks import Array
from lecturelib._support.errors import ConvergenceError
from lecturelib.classes.scores import ScoreClass


class Basis:
    """Functions that span a class and whose values on the sample are orthonormal columns."""

    def __init__(self, H: ScoreClass[Any], X: Array) -> None:
        self._design = H.design(X[None])
        self.columns, sizes, rotation = np.linalg.svd(
            self._design.features[0].T, full_matrices=False
        )
        rounding = 1e-13 + self._design.rounding.max()
        if len(sizes) < rotation.shape[1] or sizes[-1] <= rounding * sizes[0]:
            raise ValueError(
                f"The MLE is not unique: this sample cannot tell the {rotation.shape[1]} "
                "coefficients apart. Use more distinct inputs, or drop redundant columns. "
                "erm returns the solution of least norm."
            )
        self._axes = rotation.T / sizes

    def score(self, weights: Array) -> Any:
        """The member of the class whose values on the sample are ``columns @ weights``."""
        return self._design.build((self._axes @ weights)[None])[0]


def gaussian(columns: Array, y: Array) -> Array:
    """Solve the likelihood equations Qᵀ(y − Qw) = 0, in which QᵀQ is the identity."""
    return np.asarray(columns.T @ y)


def bernoulli(columns: Array, y: Array) -> Array:
    """Fisher scoring on log L = Σᵢ yᵢsᵢ − log(1 + exp sᵢ), for labels 0 and 1."""

    def log_likelihood(w: Array) -> float:
        s = columns @ w
        return float((y * s - np.logaddexp(0, s)).sum())

    w = np.zeros(columns.shape[1])
    for _ in range(200):
        s = columns @ w
        p, q = scipy.special.expit(s), scipy.special.expit(-s)
        gradient = columns.T @ np.where(y > 0, q, -p)
        step = np.linalg.lstsq((columns.T * (p * q)) @ columns, gradient)[0]
        if gradient @ step < 1e-18 * len(y):
            return np.asarray(w + step)
        floor = log_likelihood(w) - 1e-12 * len(y)
        while log_likelihood(w + step) < floor:
            step /= 2
        w = w + step
    raise ConvergenceError("Fisher scoring did not converge: the classes are nearly separable.")


def laplace(columns: Array, y: Array) -> Array:
    """Solve the likelihood equations Qᵀu = 0, with uᵢ the sign of residual i.

    Such u maximise y·u over Qᵀu = 0 and |uᵢ| ≤ 1, a linear programme whose multipliers
    are the weights.
    """
    w, root = gaussian(columns, y), np.sqrt(len(y))
    # The solver's tolerances are absolute. A second pass, in units of the typical residual,
    # recovers the digits that an outlier costs the first.
    for _ in range(2):
        residuals = y - columns @ w
        unit = max(float(np.median(np.abs(residuals))), 1e-9 * np.abs(residuals).max()) or 1.0
        found = scipy.optimize.linprog(
            -residuals / unit, A_eq=root * columns.T, b_eq=np.zeros(len(w)), bounds=(-1, 1)
        )
        if not found.success:
            raise ConvergenceError(f"The linear programme failed: {found.message}")
        w = w - unit * root * found.eqlin.marginals
    return w
