"""Minimise a convex function of a few variables from its values, and verify the minimum."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
import scipy

from lecturelib._support.checks import Array

#: From m points ``(m, k)`` to the m values there, which are exact to about twelve digits.
Values: TypeAlias = Callable[[Array], Array]

SLOPE = 1e-5  # the relative fall per unit of distance that a verified minimum may still have
RADIUS = 0.1  # of the box in which a corner is verified


def descend(f: Values, v: Array) -> Array:
    """BFGS, with gradients from differences, in units over which f bends.

    Differences blur a sharp minimum by about their step. So the search is repeated while
    that helps, with finer steps, along axes that suit the curvature found so far.
    """
    size, value, axes = len(v), f(v[None])[0], np.eye(len(v))
    stencil = np.vstack([np.zeros(size), np.kron([[-2], [-1], [1], [2]], np.eye(size))])

    def slope(u: Array, step: float, scale: float) -> tuple[float, Array]:
        values = f(v + (u + step * stencil) @ axes) / scale
        if not np.isfinite(values).all():
            return np.inf, np.zeros(size)
        return values[0], [1, -8, 8, -1] @ values[1:].reshape(4, size) / (12 * step)

    for attempt, step in enumerate([1e-3, 1e-3, 1e-4, 1e-4, 1e-5, 1e-7, 1e-9]):
        scale, options = abs(value) or 1.0, {"gtol": 1e-7, "maxiter": 30 * size}
        with np.errstate(invalid="ignore"):  # the line search may try an infinite value
            found = scipy.optimize.minimize(
                slope, np.zeros(size), (step, scale), "BFGS", jac=True, options=options
            )
        if not np.isfinite(found.fun):
            continue
        u, gradient = found.x, found.jac
        # Values locate a minimum to only half their digits. The gradient finds the rest.
        for _ in range(6):
            trial = u - found.hess_inv @ gradient
            level, steeper = slope(trial, step, scale)
            if level > found.fun + 1e-12 or np.linalg.norm(steeper) > np.linalg.norm(gradient):
                break
            u, gradient = trial, steeper
        gain, value, v = value / scale - found.fun, found.fun * scale, v + u @ axes
        if (attempt >= 2 and gain < 1e-11) or abs(value) < 1e-100:
            break
        variances, directions = np.linalg.eigh(found.hess_inv)
        axes = (directions * np.sqrt(variances.clip(1e-4, 1.0))).T @ axes
    return v


def is_minimum(f: Values, v: Array) -> bool:
    """Whether a convex f falls by at most `SLOPE`·f(v) per unit of distance from v.

    The unit is ‖v‖, and at least 1. Where f is smooth, it must be flat on both sides along
    every axis. At a corner, tangent planes from around v must give such a lower bound.
    """
    size, axes = len(v), np.vstack([np.eye(len(v)), -np.eye(len(v))])
    value, unit = f(v[None])[0], max(1.0, float(np.linalg.norm(v)))
    if not np.isfinite(value):
        return False
    scale = abs(value) + 1e-100
    for step in (1e-6, 1e-7):
        if (np.abs(f(v + unit * step * axes) - value) <= SLOPE * step * scale).all():
            return True
    planes, u = [], np.full(size, RADIUS)
    for _ in range(30 * size):
        step = 1e-4 * np.abs(u).max() + 1e-8
        values = (f(v + unit * (u + step * np.vstack([np.zeros(size), axes]))) - value) / scale
        if not np.isfinite(values).all() or values[0] < -SLOPE * RADIUS:
            return False
        gradient = (values[1 : size + 1] - values[size + 1 :]) / (2 * step)
        planes.append([*gradient, -1.0, gradient @ u - values[0]])
        table, bounds = np.array(planes), [(-RADIUS, RADIUS)] * size + [(None, None)]
        lowest = scipy.optimize.linprog(
            np.eye(size + 1)[-1], table[:, :-1], table[:, -1], bounds=bounds
        )
        if not lowest.success or lowest.fun >= -SLOPE * RADIUS:
            return bool(lowest.success)
        u = lowest.x[:-1]
    return False
