"""Prove that a fit under a convex loss of the margin is a minimum, from the values of φ.

Such a loss is flat, or nearly, at large margins. So the few observations near the boundary
decide the fit, and a basis that suits the whole sample can be nearly collinear on those.
Rounding then hides from a solver the direction in which the loss still falls.
"""

from collections.abc import Callable
from contextlib import suppress

import numpy as np
import scipy

from lecturelib._numerics.design import graded_qr
from lecturelib._numerics.objective import Problem
from lecturelib._numerics.one_variable import Function
from lecturelib._numerics.stacks import EPSILON, times, weighted_gram
from lecturelib._support.checks import Array
from lecturelib._support.errors import ConvergenceError

ROUNDS = 6  # of solving again in fresh coordinates
UNSEEN = 1e-8  # the curvature of a direction, where a typical one has 1
REACHES = np.geomspace(1e-9, 1e30, 80)  # the lengths of the chords of φ


def certified(
    problem: Problem, phi: Function, v: Array, solve: Callable[[Problem, Array], Array]
) -> Array:
    """The fits v, each proved a minimum or else solved again until it is. NaN is passed on."""
    with np.errstate(all="ignore"):
        for b in np.flatnonzero(_in_doubt(problem, phi, v)):
            one, fit = problem.take(np.arange(len(v)) == b), v[[b]]
            for _ in range(ROUNDS):
                if np.isnan(fit).any() or is_within(_gap(phi), one, phi, fit):
                    break
                t = one.offset + one.change(fit)
                with suppress(ConvergenceError, np.linalg.LinAlgError):
                    weights = _steepness(phi, t) + (1e-3 / (1 + np.abs(t))) ** 2
                    rebased, axes, there = one.rebased(weights, fit)
                    fit = times(axes, solve(rebased, there))
            else:
                raise ConvergenceError(
                    "This fit cannot be verified as a minimum: the classes are so nearly "
                    "separable that the best score is too steep for floating point. Set ridge "
                    "above 0 or raise it, or use a smaller class."
                )
            v[b] = fit[0]
    return v


def _gap(phi: Function) -> float:
    """By how much the objective may exceed its minimum."""
    return 1e-7 * float(np.ptp(phi(np.array([-1.0, 0.0, 1.0]))))


def _steepness(phi: Function, t: Array) -> Array:
    """The squared slope of φ about each tᵢ, as a share of the largest in its sample."""
    below, above = phi(np.add.outer([-1e-3, 1e-3], t))
    squares = np.square(above - below)
    return np.asarray(squares / (squares.max(axis=1, keepdims=True) + 1e-300))


def _in_doubt(problem: Problem, phi: Function, v: Array) -> Array:
    """Whether the sloping observations and the ridge leave some direction almost unseen.

    If they do not, the solver's own test is a proof, since its linear systems were accurate.
    """
    t = problem.offset + problem.change(v)
    n, ends = t.shape[1], np.column_stack([t.min(axis=1), t.max(axis=1)])
    doubt = _steepness(phi, ends).min(axis=1) < UNSEEN  # or else every observation slopes
    for stride in sorted({1 + n // 500, 1}, reverse=True):  # a few rows mostly settle it
        if doubt.any():
            weights = _steepness(phi, t[doubt, ::stride]) / n
            seen = (
                weighted_gram(problem.g[doubt, :, ::stride], weights) + problem.penalty[doubt]
            )
            most = phi(ends[doubt]).max(axis=1) + problem.ridge_term(v)[doubt]
            above = most > np.nanmin(phi(REACHES)) + _gap(phi)  # or else nothing is lower
            doubt[doubt.copy()] = above & (np.linalg.eigvalsh(seen)[:, 0] < UNSEEN)
    return np.asarray(doubt)


def is_within(gap: float, problem: Problem, phi: Function, v: Array) -> bool:
    """Whether one sample's objective is within 3·gap of its minimum (100·gap for vast v).

    Suppose that φ(s) ≥ φ(tᵢ) + uᵢ(s − tᵢ) − gapᵢ for every s, and likewise for each square in
    the ridge term. If the slopes u cancel in every direction, adding up gives the bound.
    """
    (g,), (root,), (t,) = problem.g, problem.root, problem.offset + problem.change(v)
    value, blur = phi(t), EPSILON * np.abs(v[0]) @ np.abs(g)
    bend = np.maximum(phi(t - 0.01) - 2 * value + phi(t + 0.01), 0.0) + 1e-100
    # Only the mean gap counts. Most of it is needed at kinks, and where margins are rounded.
    gaps = gap * (1 + bend / bend.mean()) + np.abs(phi(t - blur) - value)
    if not gaps.mean() <= 100 * gap:
        return False
    low, high = np.full((2, len(t)), np.nan)
    for reach in REACHES:
        low = np.fmax(low, (value - gaps - phi(t - reach)) / (reach * len(t)))
        high = np.fmin(high, (phi(t + reach) - value + gaps) / (reach * len(t)))
    slack = 2 * np.sqrt(gap / len(root))
    low, high = (
        np.append(low, 2 * root @ v[0] - slack),
        np.append(high, 2 * root @ v[0] + slack),
    )
    if (low <= 0).all() and (high >= 0).all():
        return True  # every term is at its own minimum
    # In orthonormal coordinates, a direction that the slopes barely see counts like any other.
    sizes = np.maximum(np.abs(low), np.abs(high))
    Q, _ = graded_qr(np.vstack([g.T, root]) * sizes[:, None])
    bounds = np.sort(np.column_stack([low, high]) / sizes[:, None])
    return bool(
        np.isfinite(Q).all()
        and scipy.optimize.linprog(0 * low, A_eq=Q.T, b_eq=0 * v[0], bounds=bounds).success
    )
