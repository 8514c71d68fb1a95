"""An interior-point method for losses with kinks, on many samples at once.

The loss is φ(t) = max of u·t − curvature·u²/2 over low ≤ u ≤ high. With one slope uᵢ per
observation, the minimum is where

    Σᵢ uᵢgᵢ + 2n·penalty·v = 0,
    tᵢ − curvature·uᵢ = excessᵢ − shortfallᵢ, both non-negative,
    excessᵢ·(high − uᵢ) = shortfallᵢ·(uᵢ − low) = μ, with μ = 0.

Mehrotra's predictor and corrector drive μ to zero. A step costs one weighted least squares
fit, and the products in the last line add up to a bound on the error in the objective.
"""

import numpy as np

from lecturelib._numerics.objective import Problem
from lecturelib._numerics.stacks import middle, solver, times, weighted_gram
from lecturelib._support.checks import Array
from lecturelib._support.errors import ConvergenceError

STEPS = 200
SIDES = np.array([[-1.0], [1.0]])  # how high − u and u − low change with u


def interior_point(
    problem: Problem,
    low: Array | float,
    high: Array | float,
    start: Array,
    *,
    curvature: float = 0.0,
    spread: Array | None = None,
    tolerance: float = 1e-12,
) -> Array:
    """The minimisers ``(B, k)``. Where there are many, this finds one well inside their set.

    ``low`` and ``high`` are numbers, or have shape ``(B, n)``. ``spread`` says how far the
    tᵢ of each sample may have to move from the start.
    """
    # Medians set the scale, so that a gross outlier cannot loosen the tolerance.
    sizes, t = np.abs(problem.offset), problem.offset + problem.change(start)
    unit, largest = middle(sizes), sizes.max(axis=1)
    floor = 1e-3 * np.where(unit > 0, unit, np.where(largest > 0, largest, 1))
    ends = np.stack([high + 0 * t[:, :1], low + 0 * t[:, :1]], axis=1)
    width = ends[:, 0] - ends[:, 1]
    slope = width.mean(axis=1)
    spread = np.abs(t).mean(axis=1) + floor if spread is None else spread
    # Start with the last two conditions met. Of each pair, neither is ever rounded to zero.
    mu = slope * (spread + curvature * slope / 2) / 4
    least, half = mu[:, None] / width, np.abs(t) / 2
    least = least + least**2 / (np.hypot(least, half) + half)
    parts = least[:, None] + np.maximum(-SIDES * t[:, None], 0)  # excess and shortfall
    room, v = mu[:, None, None] / parts, start  # high − u and u − low
    result, rows = np.empty_like(start), np.arange(len(start))
    for _ in range(STEPS):
        v, mu = _advance(problem, v, t, ends, curvature, room, parts)
        t = problem.offset + problem.change(v)
        if (mu > tolerance * (np.abs(t).max() + floor) * slope).all():
            continue  # too early for the medians to be worth finding
        size = middle(np.abs(t)) + floor
        done = mu <= tolerance * size * np.minimum(slope, size / (curvature or 1e-100))
        if done.any():
            result[rows[done]] = v[done]
            if done.all():
                return result
            problem = problem.take(~done)
            rows, v, t, ends, room, parts, floor, slope = (
                each[~done] for each in (rows, v, t, ends, room, parts, floor, slope)
            )
    raise ConvergenceError(
        "The interior-point method did not converge. Look for values in X or y that are "
        "vastly larger than the rest, or use a larger ridge."
    )


def _advance(
    problem: Problem,
    v: Array,
    t: Array,
    ends: Array,
    curvature: float,
    room: Array,
    parts: Array,
) -> tuple[Array, Array]:
    """Move ``room`` and ``parts`` in place, and return the new v and μ.

    A predictor step aims at μ = 0, and shows what the corrector step should aim at.
    """
    n, both = t.shape[1], (1, 2)
    # From the nearer end, so that a slope that tends to zero keeps its digits.
    upper, slopes = room[:, 0] < room[:, 1], ends + SIDES * room
    u = upper * slopes[:, 0] + ~upper * slopes[:, 1]  # quicker than np.where on a random mask
    ratios, products = parts / room, parts * room
    weights = 1 / (curvature + ratios[:, 0] + ratios[:, 1])
    solve = solver(weighted_gram(problem.g, weights) + 2 * n * problem.penalty)
    shrinkage, free, per_room = n * problem.ridge_slope(v), t - curvature * u, SIDES / room

    def newton_step(pull: Array) -> tuple[Array, Array]:
        """The fall in v, and the growth of the room as a share of itself."""
        fall = solve(times(problem.g, u + weights * pull) + shrinkage)
        return fall, (weights * (pull - problem.change(fall)))[:, None] * per_room

    _, growth = newton_step(free)  # the parts grow by the share −1 − growth
    length = 1 / np.maximum(1 + growth.max(axis=both), -growth.min(axis=both)).clip(1.0)
    # In place from here, because on a large stack a new array costs more than its arithmetic.
    aim, total = 1 + growth, products.sum(axis=both)
    aim *= growth
    aim *= products
    gain = 1 - length - length**2 * aim.sum(axis=both) / total
    aim += (gain**3 * total / (2 * n))[:, None, None]
    fall, growth = newton_step(free + np.einsum("bsn,bsn->bn", aim, per_room))
    others = np.divide(aim, products, out=aim)
    others -= 1
    others -= growth
    length = 0.995 / np.maximum(
        -np.minimum(growth.min(axis=both), others.min(axis=both)), 0.995
    )
    for each, share in ((room, growth), (parts, others)):
        share *= length[:, None, None]
        share += 1
        each *= share
    return v - length[:, None] * fall, np.vecdot(room, parts).sum(axis=1) / (2 * n)
