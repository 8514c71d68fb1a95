"""Means of log-densities, under a law on the line whose own density may have poles."""

from collections.abc import Callable
from typing import Any

import numpy as np

from lecturelib._support.checks import Array
from lecturelib.estimate import Estimate
from lecturelib.laws.noise import Noise


def density_mean(
    f: Callable[[Array], Array], law: Any, kinks: tuple[float, ...] = ()
) -> Estimate:
    """E f(Y) under a frozen law, for an f that is a sum or difference of log-densities.

    A pole can hold much of the mass closer to it than floats can resolve: for beta(0.1, 0.1),
    1% lies within 10⁻¹⁶ of 1. So the last stretch before an end of the support, or before a
    pole at the median, is cut off and taken from the power laws that densities follow there.
    """
    noise, (low, high), median = Noise.of(law), law.support(), float(law.median())
    sides = [(low, 1), (high, -1)]
    with np.errstate(all="ignore"):
        if np.isinf(law.logpdf(median)):
            sides += [(median, 1), (median, -1)]
        parts = [_near(f, law, *side, noise.width) for side in sides if np.isfinite(side[0])]
    starts, stops, values, errors = np.reshape(parts, (-1, 4)).T

    def integrand(_: Array, y: Array) -> Array:
        kept = ~((y[..., None] >= starts) & (y[..., None] <= stops)).any(axis=-1)
        result = np.zeros(y.shape)
        with np.errstate(divide="ignore", over="ignore"):
            result[kept] = f(y[kept]) if kept.any() else 0.0
        return result

    bends = np.concatenate([[median], kinks, starts, stops])
    (value,), (error,) = noise.expect(integrand, bends[None])
    return Estimate(value + values.sum(), "quadrature", error + errors.sum())


def _near(
    f: Callable[[Array], Array], law: Any, point: float, side: int, width: float
) -> tuple[float, float, float, float]:
    """A short stretch on one side of a point, the integral of f over it, and its error."""
    end = point in law.support()
    # Long enough for floats to resolve, and short enough for a power law to hold.
    grain = (
        max(np.spacing(abs(point)), 1e-200 * width) if end else np.spacing(abs(point) + width)
    )
    y = point + side * np.sqrt(grain) * np.sqrt(width) * np.array([1, 1 / 8, 1 / 64])
    tail = law.cdf if side > 0 else law.sf
    mass = tail(y) - (0 if end else tail(point))
    value = error = 0.0
    if mass[-1] > 1e-30:
        # There f is linear in the logarithm of the mass, whose mean falls 1 short of its top.
        values = f(y)
        slopes = np.diff(values) / np.diff(np.log(mass))
        value, error = mass[0] * (values[0] - slopes[0]), 4 * mass[0] * np.ptp(slopes)
        # Just beyond the stretch, rounding y to a float moves f by this much.
        error += mass[0] * np.abs(values[0] - values[1]) * grain / abs(y[0] - point)
    outer = -side * np.inf if end else point
    return min(outer, y[0]), max(outer, y[0]), value, error
