"""The Bayes predictor under additive noise: how far from the signal it pays to predict."""

from collections.abc import Callable
from typing import Any

import numpy as np
import scipy

from lecturelib._numerics import one_variable
from lecturelib._support.checks import Array
from lecturelib.laws.noise import Noise
from lecturelib.losses import ResidualLoss


def best_shifts(noise: Noise, loss: ResidualLoss, scales: Array) -> Array:
    """For each scale s, the c that minimises E φ(s·ε − c)."""
    centre, width = noise.from_score(np.zeros(1))[0], noise.width
    if np.isinf(noise.mean_loss(loss, -scales[:1] * centre, scales[0])[0][0]):
        raise ValueError(
            f"Under {loss!r} every predictor has infinite risk, because the noise has "
            "tails this heavy. Use a loss that grows more slowly, or lighter tails."
        )
    if width and scales.all():
        laws = (noise.frozen if scale == 1 else noise.law(0.0, scale) for scale in scales)
        exact = [loss.best_constant(law) for law in laws]
        if None not in exact:
            return np.array(exact)
    bottom, convex = _bottom(loss), loss.is_convex

    def risks(u: Array) -> Array:
        each = np.broadcast_to(scales[:, None], u.shape).ravel()
        with np.errstate(all="ignore"):
            values = noise.mean_loss(loss, bottom - each * u.ravel(), each)[0]
        return np.fmin(values, 1e300).reshape(u.shape)

    # The loss has one valley, so the best shift puts the valley where the noise is.
    far = width * np.geomspace(8, 8**6, 6)
    quantiles = noise.from_score(np.linspace(-6, 6, 25 if convex else 1001))
    grid = np.unique(np.concatenate([centre - far, quantiles, centre + far]))
    values = risks(np.tile(grid, (len(scales), 1)))
    if convex:  # the minimum lies between the neighbours of the lowest point, so zoom in
        points, rows = np.tile(grid, (len(scales), 1)), np.arange(len(scales))
        for _ in range(30):
            best = values.argmin(axis=1)
            u, low, high = (
                points[rows, (best + k).clip(0, len(points.T) - 1)] for k in (0, -1, 1)
            )
            if (high - low <= 2e-5 * width).all():
                break
            points = np.linspace(low, high, 13, axis=1)
            values = risks(points)
    else:
        u = one_variable.least(risks, grid, values, 3)
    # Values locate a minimum to only half their digits. A parabola finds the rest.
    step = 3e-5 * width
    left, middle, right = risks(u[:, None] + step * np.array([-1.0, 0.0, 1.0])).T
    bend = np.where(left + right > 2 * middle, 2 * (left + right - 2 * middle), np.inf)
    return np.asarray(scales * (u + step * np.clip((left - right) / bend, -1, 1)) - bottom)


def best_shift(noise: Noise, loss: ResidualLoss, usual: float) -> Callable[[Any], Any]:
    """`best_shifts` as a quick function of the scale, whose size is about ``usual``."""
    scales = usual * np.geomspace(1e-4, 1e2, 65)
    bottom = _bottom(loss)
    ratios = (best_shifts(noise, loss, scales[::32]) + bottom) / scales[::32]
    if np.ptp(ratios) <= 1e-6 * noise.width:  # as for a mean, a quantile or a symmetry
        return lambda scale: scale * ratios[1] - bottom
    if not loss.is_convex:
        raise NotImplementedError(
            f"{loss!r} is not convex, so its Bayes predictor may jump as the spread of "
            "the noise changes, and is not known. Use a convex loss."
        )
    ratios = (best_shifts(noise, loss, scales) + bottom) / scales
    spline = scipy.interpolate.CubicSpline(np.log(scales), ratios)
    return lambda scale: scale * spline(np.log(scale.clip(*scales[[0, -1]]))) - bottom


def _bottom(loss: ResidualLoss) -> float:
    """The residual of least loss. A loss without a single valley is refused."""
    t = one_variable.PROBES
    with np.errstate(all="ignore"):
        values = np.fmin(loss.phi(t), 1e300)
        if values[t == 0] == values.min():
            bottom = 0.0
        else:
            bottom = float(one_variable.least(loss.phi, t, values[None], 1)[0])
    outwards = np.diff(values) * ((t[:-1] >= bottom) * 1 - (t[1:] <= bottom))
    falls_again = (outwards < -1e-9 * np.abs(values[1:]) - 1e-15).any()
    if not outwards.any() or (falls_again and not loss.is_convex):
        raise NotImplementedError(
            f"{loss!r} shows no valley, or several, so its Bayes predictor for a real "
            "output is not known. Use a loss that falls to its minimum and then only rises."
        )
    return bottom
