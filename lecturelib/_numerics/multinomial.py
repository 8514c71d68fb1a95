"""Logistic regression with K classes."""

import numpy as np
import scipy

from lecturelib._numerics.objective import Problem
from lecturelib._numerics.stacks import solver, weighted_gram
from lecturelib._support.checks import Array
from lecturelib._support.errors import ConvergenceError

STEPS, MANY = 300, 150


def contrasts(classes: int) -> Array:
    """``(K, K − 1)``: from free scores to those of the classes, which keeps their norm.

    Adding one function to all K scores changes no probability. So they are made to sum to
    zero, or, for two classes, the first is zero and the second is the log-odds.
    """
    return np.eye(2, 1, -1) if classes == 2 else np.asarray(scipy.linalg.helmert(classes).T)


def margins(features: Array, labels: Array, C: Array) -> Problem:
    """By how much each true class outscores each other class, as a linear problem."""
    rows, rivals = np.nonzero(labels[:, None] != np.arange(len(C)))
    g = np.einsum("mc,km->ckm", C[labels[rows]] - C[rivals], features[:, rows])
    g = g.reshape(1, -1, len(rows))
    return Problem(np.zeros((1, len(rows))), g, np.zeros((1, g.shape[1], g.shape[1])))


def minimise_log_loss(features: Array, labels: Array, C: Array, root: Array) -> Array:
    """The V that minimises the mean log loss of the scores C·V·features, plus ‖root·Vᵀ‖²."""
    n, shape = len(labels), (C.shape[1], len(features))
    truth, penalty = np.eye(len(C))[:, labels].copy(), root.T @ root

    def evaluate(V: Array) -> tuple[float, Array]:
        """The objective, and the probabilities."""
        scores = C @ V @ features
        scores -= scores.max(axis=0)
        p = np.exp(scores)
        total = p.sum(axis=0)
        value = (np.log(total).sum() - np.vdot(scores, truth)) / n
        return value + np.square(V @ root.T).sum(), p / total

    def slope(V: Array, p: Array) -> Array:
        return np.ravel(C.T @ (p - truth) @ features.T / n + 2 * V @ penalty)

    def hessian(p: Array) -> Array:
        """The mean of Cᵀ(diag pᵢ − pᵢpᵢᵀ)C ⊗ φᵢφᵢᵀ, plus that of the penalty."""
        grams = [weighted_gram(features[None], each[None])[0] for each in p]
        pairs = C[:, :, None] * C[:, None]
        total = np.tensordot(pairs, grams, (0, 0)).swapaxes(1, 2).reshape(V.size, V.size)
        for start in range(0, n, 512):
            part = slice(start, start + 512)
            rows = ((C.T @ p[:, part])[:, None] * features[:, part]).reshape(V.size, -1)
            total -= rows @ rows.T
        return np.asarray(total / n + np.kron(np.eye(shape[0]), 2 * penalty))

    def value_and_slope(v: Array) -> tuple[float, Array]:
        value, p = evaluate(v.reshape(shape))
        return value, slope(v.reshape(shape), p)

    V = np.zeros(shape)
    if V.size > MANY:  # a Hessian then costs as much as dozens of gradients
        options = {"maxiter": V.size // 2, "ftol": 1e-15, "gtol": 1e-9}
        V = scipy.optimize.minimize(
            value_and_slope, V.ravel(), jac=True, method="L-BFGS-B", options=options
        ).x.reshape(shape)
    value, p = evaluate(V)
    for _ in range(STEPS):
        gradient = slope(V, p)
        step = -solver(hessian(p)[None])(gradient[None]).reshape(shape)
        promise = -gradient @ step.ravel()
        if abs(promise) < 1e-14:
            return np.asarray(V + step)
        for length in 0.5 ** np.arange(50):
            trial, p = evaluate(V + length * step)
            if trial < value - 1e-4 * length * abs(promise):
                break
        else:
            if abs(promise) < 1e-12:
                return V  # what is left is rounding
            break
        V, value = V + length * step, trial
    raise ConvergenceError(
        "Newton's method did not converge: the classes are very nearly separable, or an "
        "input is a vast outlier. Use a larger ridge."
    )
