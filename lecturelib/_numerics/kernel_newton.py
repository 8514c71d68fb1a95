"""Newton's method on the weights α of a kernel expansion, for a positive ridge.

Each function minimises Σᵢ φᵢ(tᵢ) + shift·αᵀKα/2, where t = offset + Kα. A step reads only the
rows of K at which φᵢ bends. Under the hinge loss these are the few points on the margin.
"""

from functools import cache, partial

import numpy as np
import scipy

from lecturelib._numerics.one_variable import Smooth
from lecturelib._numerics.piecewise import pieces
from lecturelib._support.checks import Array
from lecturelib._support.errors import ConvergenceError

STEPS, ROUNDS = 200, 40
SMALL = 300  # points, up to which the inverse of K costs less than a few Newton steps


def minimise_smooth(K: Array, offset: Array, loss: Smooth, shift: float, alpha: Array) -> Array:
    """The minimiser for losses with a continuous slope, from the start α."""
    scores, (last, pull) = _product(K, alpha), np.zeros((2, len(K)))
    for _ in range(STEPS):
        value, slope, curvature = loss(t := offset + scores)
        pull, last = pull + _product(K, slope - last), slope  # K·slope
        gradient, bent = pull + shift * scores, np.flatnonzero(curvature)
        # By Woodbury's identity, the step leads to α = (correction − slope)/shift.
        correction = np.zeros(len(K))
        if len(bent):
            root, system = np.sqrt(curvature[bent]), K[np.ix_(bent, bent)]
            system *= root
            system *= root[:, None]
            system.flat[:: len(bent) + 1] += shift
            _, solution, failed = scipy.linalg.lapack.dposv(
                system.T, root * gradient[bent], lower=True, overwrite_a=True
            )
            if failed:
                break
            correction[bent] = root * solution
        step = (correction - slope) / shift - alpha
        change = (_product(K, correction) - gradient) / shift
        if abs(gradient @ step) <= 1e-12 * (value.sum() + shift * alpha @ scores):
            return np.asarray(alpha + step)
        length = _best_length(loss, t, change, shift * alpha, shift * step)
        if not length:
            break
        alpha, scores = alpha + length * step, scores + length * change
    raise ConvergenceError("The kernel fit did not converge. Use a larger ridge.")


def minimise_kinked(K: Array, offset: Array, low: Array, high: Array, shift: float) -> Array:
    """The minimiser for φᵢ(t) = max(lowᵢ·t, highᵢ·t), by the method of multipliers.

    Each round rounds off the kink about the slopes u of the last, until the duality gap closes.
    """
    scale = (np.abs(offset).mean() or 1.0) / (high - low)
    alpha = _guess(K, offset, -high / shift, -low / shift, shift * scale.mean())
    u, width = -shift * alpha, (0.03 if len(K) <= SMALL else 0.1) * scale
    for _ in range(ROUNDS):
        rounded = partial(pieces, low=low, high=high, curvature=width)
        alpha = minimise_smooth(K, offset + width * u, rounded, shift, alpha)
        t = offset + _product(K, alpha)
        u, losses = rounded(t + width * u)[1], np.maximum(low * t, high * t)
        miss = alpha + u / shift
        gap = (losses - u * t).sum() + shift * miss @ _product(K, miss) / 2
        if gap <= 1e-8 * (losses.sum() + shift * alpha @ (t - offset) / 2):
            return alpha
        width /= 8
    raise ConvergenceError("The kernel fit did not converge. Use a larger ridge.")


def wide_line(
    X: Array, offset: Array, low: Array, high: Array, shift: float, intercept: bool
) -> Array:
    """The slopes and the intercept of `minimise_kinked` for linear scores, or else NaN.

    Each round guesses which points lie on the kink, and solves the equations that put them
    there. That mostly settles at once, if there are not many more points than features.
    """
    centre, least, most = X.mean(axis=0) * intercept, -high / shift, -low / shift
    X, unit = X - centre, shift * (np.abs(offset).mean() or 1.0) / (high - low).mean()
    K = X @ X.T
    size = K.diagonal().mean()
    K += intercept * size  # this changes no score, once the weights α add up to zero
    alpha = _guess(K, offset, least, most, unit)
    for _ in range(12):
        free = (least < alpha) & (alpha < most)
        alpha, level = np.where(free, 0.0, alpha.clip(least, most)), 0.0
        right = np.column_stack([offset + K @ alpha, free])[free]
        if not 0 < len(right) <= X.shape[1] + intercept:
            break
        _, solved, failed = scipy.linalg.lapack.dposv(K[np.ix_(free, free)], right)
        if failed:
            break
        own, even = solved.T
        if intercept:
            level = (alpha.sum() - own.sum()) / even.sum()
        alpha[free] = -own - level * even
        # With no weight well inside its bounds, many intercepts may be equally good.
        room = np.minimum(alpha - least, most - alpha) / np.abs(alpha).max()
        coef = alpha @ X
        t = offset + X @ coef + level
        losses = np.maximum(low * t, high * t).sum()
        gap = losses + shift * (alpha @ t + abs(level * alpha.sum()))
        if (
            room.min() >= 0
            and room.max() > 1e-6
            and gap < 1e-10 * (losses + shift * coef @ coef)
        ):
            return np.append(coef, level - coef @ centre)
        alpha = alpha - ~free * t / size
    return np.full(X.shape[1] + 1, np.nan)


def _guess(K: Array, offset: Array, least: Array, most: Array, unit: float) -> Array:
    """Some cheap steps on the dual problem: minimise αᵀKα/2 + offset·α for α between bounds.

    ``unit`` is a typical offset over a typical bound. Only the speed depends on the result.
    """
    alpha, ahead = np.zeros((2, len(K)))
    if len(K) <= SMALL:  # over-relaxed ADMM, which an ill-conditioned K hardly slows
        size = K.diagonal().mean()
        rho = np.sqrt(unit) * np.sqrt(unit + size) + 1e-10 * size
        inverse = 1.8 * np.linalg.inv(K + rho * np.eye(len(K)))
        for _ in range(40):
            ahead += inverse @ (rho * (2 * alpha - ahead) - offset) - 1.8 * alpha
            alpha = np.minimum(np.maximum(ahead, least), most)
        return np.asarray(alpha)
    rate = 1 / (np.abs(K).sum(axis=1) + 1e-3 * unit)
    for turn in range(30):  # projected gradient descent, with Nesterov's momentum
        last, alpha = alpha, (ahead - rate * (offset + _product(K, ahead))).clip(least, most)
        ahead = alpha + turn / (turn + 3) * (alpha - last)
    return np.asarray(alpha)


def _product(K: Array, v: Array) -> Array:
    """Kv for a symmetric K. If v is mostly zero, few rows are read."""
    used = np.flatnonzero(v)
    if 6 * len(used) < len(v):
        return np.asarray(v[used] @ K[used])
    return np.asarray(scipy.linalg.blas.dsymv(1.0, K.T, v))


def _best_length(loss: Smooth, t: Array, change: Array, start: Array, step: Array) -> float:
    """The share of a step that lowers the objective most. The last two are times the shift."""

    @cache
    def slope(length: float) -> float:
        return min(
            float((loss(t + length * change)[1] + start + length * step) @ change), 1e300
        )

    with np.errstate(over="ignore"):
        if slope(1.0) <= -1e-3 * slope(0.0):
            return 1.0
        return 0.0 if slope(0.0) >= 0 else float(scipy.optimize.brentq(slope, 0, 1, rtol=0.1))
