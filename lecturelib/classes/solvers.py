"""Choose the solver for a loss, and run it on a block of samples."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from lecturelib._numerics.certificate import certified
from lecturelib._numerics.chords import minimise_convex
from lecturelib._numerics.design import Design, Factorisation
from lecturelib._numerics.objective import Problem
from lecturelib._numerics.piecewise import minimise_piecewise
from lecturelib._numerics.separation import minimise_or_separate
from lecturelib._numerics.stacks import middle, times
from lecturelib._support.checks import Array
from lecturelib.classes.fits import Fits, Score
from lecturelib.losses import LogisticLoss, Loss, ScalarLoss
from lecturelib.losses.loss import require_scalar


def require_solvable(loss: Loss) -> ScalarLoss:
    """Refuse a loss that is not convex, and a ``dual`` that misdescribes its loss."""
    scalar = require_scalar(loss)
    if scalar.dual is not None and not scalar.dual.describes(scalar.phi):
        raise ValueError(
            f"{scalar.dual!r} does not describe the phi of {loss!r}. Its low and high are the "
            "slopes of phi far to the left and far to the right, with low ≤ 0 ≤ high."
        )
    if not scalar.is_convex:
        raise ValueError(
            f"{loss!r} is not convex, so a search could end in a local minimum that is not "
            "the best. Use a convex loss, or gradient_descent with a step_size."
        )
    return scalar


def minimise(
    design: Design[Fits[Score]], loss: ScalarLoss, y: Array, wanted: Sequence[tuple[int, float]]
) -> Iterator[Fits[Score]]:
    """Fit the first ``size`` functions of the design, for each pair of a size and a ridge."""
    # An intercept absorbs the level of real outputs, which would otherwise use up their digits.
    level = np.zeros(len(y))
    if design.has_intercept and loss.is_residual:
        level = middle(y)
        y = y - level[:, None]
    factorisation = Factorisation(design, y)
    for asked, ridge in wanted:
        size = min(asked, design.features.shape[1])
        frame = factorisation.frame(size, ridge)
        v = frame.least_squares
        if not loss.is_square:
            features = design.features[:, :size]
            if (frame.axes != np.eye(size)).any():
                features = frame.axes.mT @ features
            offset, sign = loss.argument_line(y)
            R = factorisation.R[:, :size, :size] @ frame.axes
            problem = Problem(offset, features * sign[:, None], frame.root, R.mT @ R)
            # Whatever the ridge, the intercept runs away from a sample of one class.
            lone = (sign == sign[:, :1]).all(axis=1) & bool(design.has_intercept * loss.fades)
            problem, solve = problem.take(~lone), partial(_solve, loss, ridge > 0)
            v[~lone] = solve(problem, v[~lone])
            # A loss of the residual rises on both sides, so every observation holds the fit.
            if not loss.is_residual:
                v[~lone] = certified(problem, loss.phi, v[~lone], solve)
            v[lone] = np.nan
        weights = times(frame.axes, v)
        weights[:, 0] += level
        yield design.build(weights)


def _solve(loss: ScalarLoss, penalised: bool, problem: Problem, v: Array) -> Array:
    """Go from the least squares fits to the minimisers, with NaN where there is none."""
    if (dual := loss.dual) is not None:
        centred = replace(problem, offset=problem.offset - dual.shift)
        return minimise_piecewise(centred, dual.low, dual.high, dual.curvature, v)
    if loss.log_odds_share:  # these losses are smooth, and fade exponentially
        return minimise_or_separate(problem, loss.derivatives, v, penalised=penalised)
    exists = np.ones(len(v), bool)
    if loss.fades and not penalised:
        # All losses that fade have a minimiser on the same samples.
        margins, logistic = replace(problem, offset=0 * problem.offset), LogisticLoss()
        fits = minimise_or_separate(margins, logistic.derivatives, v, penalised=False)
        exists = ~np.isnan(fits[:, 0])
    v[exists] = minimise_convex(problem.take(exists), loss.phi, loss.derivatives, v[exists])
    return np.where(exists[:, None], v, np.nan)
