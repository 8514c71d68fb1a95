"""The logistic and exponential losses, which have no minimiser on a separable sample.

Both fall strictly as a margin grows. So the minimum is attained unless some direction
raises one margin and lowers none: all of them (complete separation), or only some
(quasi-complete separation).
"""

from dataclasses import replace
from typing import Any

import numpy as np
import scipy

from lecturelib._numerics.newton import Outcome, newton
from lecturelib._numerics.objective import Problem
from lecturelib._numerics.one_variable import Smooth
from lecturelib._numerics.stacks import times, weighted_gram
from lecturelib._support.checks import Array
from lecturelib._support.errors import ConvergenceError

STEPS = 600
ROUNDS = 4  # among which the steps are shared, each in fresh coordinates
ON_BOUNDARY = 1e-12  # a margin this small beside the largest counts as zero


def minimise_or_separate(
    problem: Problem, loss: Smooth, least_squares: Array, *, penalised: bool
) -> Array:
    """The minimisers ``(B, k)``, with NaN for each sample that has none."""
    return _settle(
        problem, loss, _discriminant(problem, loss, least_squares), penalised, ROUNDS - 1
    )


def _settle(
    problem: Problem, loss: Smooth, start: Array, penalised: bool, restarts: int
) -> Array:
    abandon = None if penalised else _shows_separation
    v, converged, separable, decrement = _minimise(
        problem, loss, start, steps=-(-STEPS // ROUNDS), halvings=40, abandon=abandon
    )
    if not penalised:
        for b in np.flatnonzero(~separable & (~converged | _nearly_flat(problem, loss, v))):
            separable[b] = _is_separable(problem.g[b])
    stuck = ~(converged | separable)
    if stuck.any() and restarts:
        rest = problem.take(stuck)
        weights = np.maximum(loss(rest.change(v[stuck]))[2], 1e-24)
        rebased, axes, there = rest.rebased(weights, v[stuck])
        v[stuck] = times(axes, _settle(rebased, loss, there, penalised, restarts - 1))
    # Under a tiny ridge, rounding can keep the margins moving after the objective has settled.
    elif (stuck & ~(penalised & (decrement < 1e-14))).any():
        raise ConvergenceError(
            "Newton's method did not converge: the classes are very nearly separable, "
            "or an input is a vast outlier. Use a larger ridge."
        )
    return np.where(separable[:, None], np.nan, v)


def _discriminant(problem: Problem, loss: Smooth, least_squares: Array) -> Array:
    """Stretch the least squares fit of the labels into a guess at the minimiser.

    This is one Newton step from zero along that fit, with the curvature multiplied by the
    fit's residual variance. For Gaussian classes, that gives the slopes of the log-odds.
    """
    _, slope, curvature = loss(np.zeros(1))
    t = problem.change(least_squares)
    explained, square = t.mean(axis=1), np.vecdot(t, t) / t.shape[1]
    penalty = problem.ridge_term(least_squares)
    bend = curvature * square * np.maximum(1 - explained, 0.25) + 2 * penalty
    return np.asarray((-slope * explained / (bend + 1e-12))[:, None] * least_squares)


def _minimise(problem: Problem, loss: Smooth, start: Array, **options: Any) -> Outcome:
    """Newton's method, which for a long sample starts from the fit to a small part of it."""
    if problem.g.shape[2] >= 2000 * problem.g.shape[1]:
        part = replace(problem, offset=problem.offset[:, ::17], g=problem.g[:, :, ::17].copy())
        v, converged, _, _ = _minimise(part, loss, start, steps=12, halvings=5)
        start = np.where(converged[:, None], v, start)
    return newton(problem, loss, start, ceiling=loss(np.zeros(1))[0][0], **options)


def _separates(margins: Array) -> Array:
    """Whether each row has a positive margin and no negative one."""
    largest = margins.max(axis=-1)
    verdict: Array = (largest > 0) & (margins.min(axis=-1) >= -ON_BOUNDARY * largest)
    return verdict


def _shows_separation(t: Array, change: Array) -> Array:
    """On a separable sample, Newton's iterate or its step soon separates the classes."""
    verdict: Array = _separates(t) | _separates(change)
    return verdict


def _nearly_flat(problem: Problem, loss: Smooth, v: Array) -> Array:
    """Whether some direction has so little curvature that a false stop is possible."""
    t = problem.change(v)
    suspect: Array = t.max(axis=1) > 20
    if suspect.any():
        some = problem.take(suspect)
        hessian = weighted_gram(some.g, loss(t[suspect])[2])
        spectrum = np.linalg.eigvalsh(hessian / t.shape[1] + some.penalty)
        suspect[suspect.copy()] = spectrum[:, 0] < 1e-12 * spectrum[:, -1]
    return suspect


def _is_separable(g: Array) -> bool:
    """Maximise the sum of the margins, all kept non-negative, by linear programming."""
    result = scipy.optimize.linprog(
        -g.sum(axis=1),
        A_ub=-g.T,
        b_ub=np.zeros(g.shape[1]),
        bounds=(-1, 1),
        options={"primal_feasibility_tolerance": 1e-10},
    )
    return bool(result.success and _separates(result.x @ g))
