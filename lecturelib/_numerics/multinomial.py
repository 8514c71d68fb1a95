"""Logistic regression with K classes."""

import numpy as np
import scipy

from lecturelib._numerics.objective import Problem
from lecturelib._support.checks import Array
from lecturelib._support.errors import ConvergenceError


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
    truth, penalty = labels == np.arange(len(C))[:, None], root.T @ root

    def log_probabilities(v: Array) -> Array:
        return np.asarray(scipy.special.log_softmax(C @ v.reshape(shape) @ features, axis=0))

    def objective(v: Array) -> tuple[float, Array]:
        logs, V = log_probabilities(v), v.reshape(shape)
        gradient = C.T @ (np.exp(logs) - truth) @ features.T / n + 2 * V @ penalty
        return np.square(V @ root.T).sum() - logs[truth].mean(), gradient.ravel()

    def hessian(v: Array) -> Array:
        p = np.exp(log_probabilities(v))
        spread = [C[:, a, None] - C[:, a] @ p for a in range(shape[0])]
        blocks = [
            [(features * (p * a * b).sum(axis=0)) @ features.T / n for b in spread]
            for a in spread
        ]
        return np.asarray(np.block(blocks) + np.kron(np.eye(shape[0]), 2 * penalty))

    v = scipy.optimize.minimize(
        objective,
        np.zeros(shape).ravel(),
        jac=True,
        hess=hessian,
        method="trust-exact",
        options={"gtol": 1e-10, "maxiter": 300, "max_trust_radius": 1e12},
    ).x
    gradient = objective(v)[1]
    step = np.linalg.lstsq(hessian(v), gradient)[0]
    if not gradient @ step < 1e-12:
        raise ConvergenceError(
            "Newton's method did not converge: the classes are very nearly separable, or an "
            "input is a vast outlier. Use a larger ridge."
        )
    return np.asarray((v - step).reshape(shape))
