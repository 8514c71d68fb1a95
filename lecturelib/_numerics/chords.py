"""Empirical risk minimisation under a convex loss φ that is known by its values only."""

import numpy as np

from lecturelib._numerics.certificate import is_within
from lecturelib._numerics.interior import interior_point
from lecturelib._numerics.newton import newton
from lecturelib._numerics.objective import Problem
from lecturelib._numerics.one_variable import Function, Smooth
from lecturelib._numerics.stacks import middle
from lecturelib._support.checks import Array
from lecturelib._support.errors import ConvergenceError

ROUNDS = 100
KNOTS = np.arange(-3.0, 4.0)[:, None]  # about each tᵢ, in units of their spacing


def minimise_convex(
    problem: Problem, phi: Function, derivatives: Smooth, start: Array
) -> Array:
    """The minimisers ``(B, k)``: by Newton's method, or by chords where a kink stops that."""
    with np.errstate(all="ignore"):  # an overflow of φ is dealt with where it matters
        v, done, _, _ = newton(problem, derivatives, start, steps=40, halvings=12, unit=None)
        t = problem.offset + problem.change(v)
        # Differences round a kink off. This bounds what that may have cost.
        step = 1e-5 * (np.abs(t) + middle(np.abs(t))[:, None])
        blur = (phi(t - step) - 2 * phi(t) + phi(t + step)).sum(axis=1)
        done &= blur <= 1e-8 * np.abs(phi(t)).sum(axis=1)
        if not done.all():
            v[~done] = _by_chords(problem.take(~done), phi, v[~done])
    return v


def _by_chords(problem: Problem, phi: Function, v: Array) -> Array:
    """Replace φ near each tᵢ by its chords, minimise that exactly, and shorten the chords.

    Chords lie above a convex φ and meet it at tᵢ, so each round lowers the objective. They
    are a sum of kinks, one at each knot, which the interior-point method can solve.
    """
    t = problem.offset + problem.change(v)
    spread, unit = np.abs(t).mean(axis=1), middle(np.abs(problem.offset))
    unit = np.where(unit > 0, unit, np.where(spread > 0, np.minimum(spread, 1.0), 1.0))
    spacing = (spread / 3 + unit / 30)[:, None] * np.ones_like(t)
    rows, result = np.arange(len(v)), v.copy()
    for _ in range(ROUNDS):
        if (1e20 * unit < spacing.T).any():
            break
        gaps = spacing[:, None]
        slopes = np.diff(phi(t[:, None] + gaps * KNOTS), axis=1) / gaps
        if not np.isfinite(slopes).all():
            raise ValueError(
                "phi is infinite or NaN near the residuals or margins of this sample. Write "
                "it so that it cannot overflow, with np.logaddexp for example, or rescale y."
            )
        # Walls at the outer knots, steeper than φ and the ridge term, hold the solution in.
        shrinkage = problem.ridge_term(v) / (np.abs(t - problem.offset).mean(axis=1) + 1e-100)
        steepest = (np.abs(slopes).max(axis=(1, 2)) + shrinkage + 1e-100)[:, None, None]
        kinks = np.diff(slopes / steepest, axis=1, prepend=-9.0, append=9.0).clip(1e-12)
        low = np.where(KNOTS < 0, -kinks, 0.0)
        low[:, 3] = slopes[:, 2] / steepest[:, 0]
        chords = Problem(
            (-gaps * KNOTS - problem.change(v)[:, None]).reshape(len(v), -1),
            np.tile(problem.g, len(KNOTS)),
            problem.root / np.sqrt(len(KNOTS) * steepest),
        )
        low, high = (each.reshape(len(v), -1) for each in (low, low + kinks))
        new = interior_point(chords, low, high, v, spread=spacing.mean(axis=1), tolerance=1e-10)
        change = problem.change(new - v)
        reach = np.abs(change / spacing).max(axis=1, keepdims=True) / 3
        share = 1 / np.maximum(reach, 1.0)  # a step through a wall is cut short at it
        new, change = v + share * (new - v), share * change
        gain = (phi(t) - phi(t + change)).mean(axis=1)
        gain += problem.ridge_term(v) - problem.ridge_term(new)
        onwards = (reach > 0.95) & (gain > 0)[:, None]
        v = result[rows] = new
        # While a wall is in the way, the observations that moved far get longer chords.
        spacing *= np.where(onwards, np.where(np.abs(change) > spacing, 3.0, 1.0), 0.25)
        t = problem.offset + problem.change(v)
        finest = 1e-9 * (np.abs(t) + (middle(np.abs(t)) + 1e-2 * unit)[:, None])
        going = onwards[:, 0] | (spacing > finest).any(axis=1)
        spacing = np.maximum(spacing, finest)
        if not going.any():
            return result
        problem = problem.take(going)
        rows, v, t, spacing, unit = (each[going] for each in (rows, v, t, spacing, unit))
    # Under a tiny ridge, the chords can creep on after the objective has settled.
    gaps, alone = 1e-9 * np.abs(phi(problem.offset)).mean(axis=1), np.eye(len(v), dtype=bool)
    if all(is_within(gaps[b][0], problem.take(b), phi, v[b]) for b in alone):
        return result
    raise ConvergenceError(
        "The fit did not converge: the mean loss keeps falling as the coefficients grow. "
        "Check that phi has a lower bound, or set ridge above 0."
    )
