"""Newton's method, on many samples at once."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from lecturelib._numerics.objective import Problem
from lecturelib._numerics.one_variable import Derivatives, Smooth
from lecturelib._numerics.stacks import middle, solver, times, weighted_gram
from lecturelib._support.checks import Array

TOLERANCE = 1e-6  # of the last step; convergence is quadratic, so its square is what is left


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
    used = None
    for _ in range(steps):
        gradient = times(problem.g, slope) / n + problem.ridge_slope(v)
        # Near the end the curvature hardly changes, so the last Hessian serves again.
        if used is None or (np.abs(curvature - used) > 1e-3 * used).any():
            used = curvature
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


def _evaluate(problem: Problem, loss: Smooth, v: Array, t: Array) -> Derivatives:
    """The objective, and the slope and curvature of each observation's loss."""
    with np.errstate(over="ignore", invalid="ignore"):  # a wild trial step is just refused
        value, slope, curvature = loss(t)
        return value.sum(axis=1) / t.shape[1] + problem.ridge_term(v), slope, curvature
