"""Newton's method, on many samples at once."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import scipy

from lecturelib._numerics.objective import Problem
from lecturelib._numerics.one_variable import Derivatives, Smooth
from lecturelib._numerics.stacks import middle, solver, times, weighted_gram
from lecturelib._support.checks import Array

TOLERANCE = 1e-6  # of the last step; convergence is quadratic, so its square is what is left
WIDE = 48  # coefficients, from which a Hessian costs more than several gradients


class Outcome(NamedTuple):
    """Where Newton's method ended on each sample, and why."""

    v: Array
    converged: Array
    abandoned: Array
    decrement: Array  # twice the fall in the objective that the last step promised


def newton(
    problem: Problem,
    loss: Smooth,
    start: Array,
    *,
    steps: int,
    halvings: int,
    unit: float | None = 1.0,
    ceiling: float = np.inf,
    abandon: Callable[[Array, Array], Array] | None = None,
) -> Outcome:
    """Take Newton steps, each halved until the objective falls, until no tᵢ moves any more.

    ``unit`` is the distance over which the loss bends, or None for the size of a typical tᵢ.
    A sample is dropped as soon as ``abandon(t, change of t)`` holds for it, or when no
    halving helps. A start whose objective is above the ``ceiling`` is replaced by zero.
    """
    count, n = problem.offset.shape
    outcome = Outcome(
        start.copy(), np.zeros(count, bool), np.zeros(count, bool), np.zeros(count)
    )
    rows, v = np.arange(count), start
    t = problem.offset + problem.change(v)
    objective, slope, curvature = _evaluate(problem, loss, v, t)
    if (poor := objective > ceiling).any():
        v, t = np.where(poor[:, None], 0.0, v), np.where(poor[:, None], problem.offset, t)
        objective, slope, curvature = _evaluate(problem, loss, v, t)
    used, iterate = None, _by_gradients(problem, curvature)
    for _ in range(steps):
        gradient = times(problem.g, slope) / n + problem.ridge_slope(v)
        if (step := iterate(gradient, curvature, objective) if iterate else None) is None:
            # Near the end the curvature hardly changes, so the last Hessian serves again.
            if used is None or (np.abs(curvature - used) > 1e-3 * used).any():
                used, iterate = curvature, None
                solve = solver(weighted_gram(problem.g, curvature) / n + 2 * problem.penalty)
            step = -solve(gradient)
        change, decrement = problem.change(step), -np.vecdot(gradient, step)
        # A small decrement is no proof: one far outlier can supply all of the curvature.
        sizes = np.abs(t)
        sizes += middle(sizes)[:, None] if unit is None else unit
        sizes *= TOLERANCE
        done = (np.abs(change) <= sizes).all(axis=1)
        lost = ~done & abandon(t, change) if abandon else np.zeros_like(done)
        outcome.v[rows] = np.where(done[:, None], v + step, v)
        outcome.converged[rows], outcome.abandoned[rows] = done, lost
        outcome.decrement[rows] = decrement
        going = ~(done | lost)
        if not going.any():
            break
        length, level = going * 1.0, objective + 1e-14 * np.abs(objective)
        for _ in range(halvings):
            moved = change if length.min() == 1 else length[:, None] * change
            new_v, new_t = v + length[:, None] * step, t + moved
            new_objective, slope, curvature = _evaluate(problem, loss, new_v, new_t)
            worse = ~(new_objective <= level - 1e-4 * length * decrement)
            if not worse.any():
                break
            length[worse] /= 2
        going &= ~worse
        v, t, objective = new_v, new_t, new_objective
        if not going.all():
            problem, used = problem.take(going), None
            rows, v, t, objective, slope, curvature = (
                part[going] for part in (rows, v, t, objective, slope, curvature)
            )
    else:
        outcome.v[rows] = v
    return outcome


def _by_gradients(problem: Problem, first: Array) -> Callable[..., Array | None] | None:
    """A way to find the steps of one wide sample by conjugate gradients, with no Hessian.

    The Hessian for a constant curvature is the preconditioner. A failed step is None.
    """
    count, size, n = problem.g.shape
    if problem.gram is None or count != 1 or not WIDE <= size <= n / 4 or not first.min() > 0:
        return None
    (g,), (penalty,), linalg = problem.g, 2 * problem.penalty, scipy.sparse.linalg
    typical = first.mean()
    root, failed = scipy.linalg.lapack.dpotrf(typical * problem.gram[0] + penalty)
    axes = scipy.linalg.lapack.dtrtri(root)[0]

    def step(gradient: Array, curvature: Array, objective: Array) -> Array | None:
        # On these axes, no eigenvalue of the Hessian is below `least`.
        least, right = min(curvature.min() / typical, 1.0), -gradient[0] @ axes
        if not least > 1e-8:
            return None

        def bend(x: Array) -> Array:
            v = axes @ x
            return np.asarray((g @ (v @ g * curvature[0]) / n + penalty @ v) @ axes)

        # The error shrinks with the square of the gradient, as that of Newton's method does.
        x, unfinished = linalg.cg(
            linalg.LinearOperator((size, size), bend, dtype=float),
            right,
            rtol=min(0.1, np.sqrt(right @ right / objective[0])),
            atol=1e-10 * np.sqrt(least * objective[0]),
            maxiter=size // 4,
        )
        return None if unfinished else (axes @ x)[None]

    return None if failed else step


def _evaluate(problem: Problem, loss: Smooth, v: Array, t: Array) -> Derivatives:
    """The objective, and the slope and curvature of each observation's loss."""
    with np.errstate(over="ignore", invalid="ignore"):  # a wild trial step is just refused
        value, slope, curvature = loss(t)
        return value.sum(axis=1) / t.shape[1] + problem.ridge_term(v), slope, curvature
