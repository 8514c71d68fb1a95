"""Losses made of two lines, which meet at t = 0 in a kink or are joined by a parabola."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np

from lecturelib._numerics.interior import interior_point
from lecturelib._numerics.newton import newton
from lecturelib._numerics.objective import Problem
from lecturelib._numerics.one_variable import Derivatives
from lecturelib._numerics.stacks import middle
from lecturelib._support.checks import Array
from lecturelib._support.errors import ConvergenceError

LONG = 1500  # below this many observations, a step costs its calls and not its arithmetic
NEAR = 25  # observations per coefficient that are never merged
SHRINK = 16  # the most by which one round of merging shortens a sample


def pieces(
    t: Array, low: Array | float, high: Array | float, curvature: Array | float
) -> Derivatives:
    """The loss max of u·t − curvature·u²/2 over low ≤ u ≤ high, for a positive curvature."""
    free = t / curvature
    slope = np.minimum(np.maximum(free, low), high)
    return slope * (t - curvature / 2 * slope), slope, (slope == free) / curvature


def minimise_piecewise(
    problem: Problem, low: float, high: float, curvature: float, start: Array
) -> Array:
    """The minimisers ``(B, k)`` under the loss of `pieces`, whose curvature may be zero."""
    if not curvature:
        return _minimise_kinked(problem, low, high, start)
    # Newton's method is far quicker, if enough points lie on the parabola to guide it.
    loss = partial(pieces, low=low, high=high, curvature=curvature)
    v, done, _, _ = newton(
        problem, loss, start, steps=12, halvings=5, unit=curvature * (high - low)
    )
    if not done.all():
        rest = problem.take(~done)
        v[~done] = interior_point(rest, low, high, start[~done], curvature=curvature)
    return v


def _minimise_kinked(
    problem: Problem, low: float, high: float, start: Array, spread: Array | None = None
) -> Array:
    count, size, n = problem.g.shape
    if n < max(LONG, 4 * NEAR * size):
        return interior_point(problem, low, high, start, spread=spread)
    alone = np.eye(count, dtype=bool)
    return np.concatenate([_by_merging(problem.take(b), low, high, start[b]) for b in alone])


def _by_merging(problem: Problem, low: float, high: float, v: Array) -> Array:
    """Solve one long sample by `solve_merged`, or else whole."""
    (offset,), (g,), (size, n) = problem.offset, problem.g, problem.g.shape[1:]
    # A few Newton steps, with the kink rounded off, show which observations are far from it.
    reach = float(middle(np.abs(offset + v[0] @ g))) / 2 + 1e-100
    rounded = partial(pieces, low=low, high=high, curvature=2 * reach / (high - low))
    centred = replace(problem, offset=problem.offset + reach * (high + low) / (high - low))
    v = newton(centred, rounded, v, steps=6, halvings=5, unit=3e4 * reach).v

    def solve(offset: Array, g: Array, spread: Array) -> Array:
        merged = Problem(offset[None], g[None], problem.root * np.sqrt(n / len(offset)))
        return np.asarray(_minimise_kinked(merged, low, high, v, spread + reach / 100)[0])

    found = solve_merged(offset, g, v[0], max(NEAR * size, n // SHRINK), solve)
    return interior_point(problem, low, high, v) if found is None else found[None]


def solve_merged(
    offset: Array, g: Array, guess: Array, kept: int, solve: Callable[..., Array]
) -> Array | None:
    """Solve with the observations far on each side of the kink summed up, or return None.

    Since φ(a + b) ≤ φ(a) + φ(b), with equality for a and b of one sign, the minimiser of the
    merged problem is that of the whole one if no merged observation has changed its side.
    ``solve`` gets the merged offset and g, and the largest |tᵢ| of those that were ``kept``.
    """
    t, near = offset + guess @ g, np.zeros(len(offset), bool)
    with suppress(ConvergenceError):  # the whole problem may be better conditioned
        while 2 * (kept + near.sum()) < len(t):
            order = np.abs(t).argpartition(kept)
            near[order[:kept]] = True
            sides = np.array([~near & (t > 0), ~near & (t <= 0)], dtype=float).T
            found = solve(
                np.append(offset[near], offset @ sides),
                np.hstack([g[:, near], g @ sides]),
                np.abs(t[order[[kept]]]),
            )
            crossed = ~near & (np.sign(offset + found @ g) != np.where(t > 0, 1, -1))
            if not crossed.any():
                return found
            near |= crossed
            kept *= 4
    return None
