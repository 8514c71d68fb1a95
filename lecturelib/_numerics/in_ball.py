"""Minimise a convex mean loss over the weights in a ball, by Newton's method.

Each step minimises the quadratic model over the ball exactly, so the norm needs no search.
"""

from functools import partial

import numpy as np
import scipy

from lecturelib._numerics.one_variable import Derivatives, Function, Smooth
from lecturelib._support.checks import Array
from lecturelib._support.errors import ConvergenceError

STEPS = 2000  # on a separable sample, a step adds about 1 to the margins
FEW = 30  # the columns that may join at once, in the ℓ₁ ball
WIDTHS = 0.03 ** np.arange(1, 7)  # to which a kink is rounded, as shares of a typical t


def minimise_smooth(
    offset: Array, g: Array, loss: Smooth, ridge: float, radius: float, norm: int, w: Array
) -> Array:
    """Minimise the mean of φ(offset + g·w), plus ridge·‖w‖², from the start w."""
    (n, dim), t = g.shape, offset + g @ w
    unit, reach = np.abs(offset).mean() or 1.0, radius * np.abs(g).max() or 1.0

    def evaluate(w: Array, t: Array) -> tuple[float, Array, Array]:
        with np.errstate(over="ignore", invalid="ignore"):  # a wild trial step is just refused
            value, slope, curvature = loss(t)
            return value.sum() / n + ridge * (w @ w), slope, curvature

    objective, slope, curvature = evaluate(w, t)
    size = abs(evaluate(0 * w, offset)[0])
    for _ in range(STEPS):
        # Where φ is straight, a trace of curvature keeps the model's minimum near the ball.
        trace = np.abs(slope) * (1e-10 / (np.abs(t) + unit) + 1e-4 / reach) + 1e-300
        curvature = np.maximum(curvature, trace)
        gradient, root = slope @ g / n + 2 * ridge * w, np.sqrt(curvature / n)
        M = g * root[:, None]
        if n < dim and not ridge:
            residual = slope / (n * root)
        else:
            hessian = M.T @ M
            hessian.flat[:: dim + 1] += 2 * ridge + 1e-12 * hessian.diagonal() + 1e-300
            M = np.linalg.cholesky(hessian).T
            residual = scipy.linalg.lapack.dtrtrs(M, gradient, trans=1)[0]
        model = M * radius, M @ w - residual
        v = _in_round_ball(*model) if norm == 2 else _in_diamond(*model, w / radius)
        target = radius * v
        step, change = target - w, g @ (target - w)
        promise = -(gradient @ step)
        if abs(promise) <= 1e-12 * abs(objective) + 1e-30 * size:
            return target if evaluate(target, t + change)[0] <= objective else w
        for length in 0.5 ** np.arange(60):
            trial = evaluate(w + length * step, t + length * change)
            if trial[0] < objective - 1e-4 * length * abs(promise):
                break
        else:
            if abs(promise) <= 1e-8 * size:
                return w  # what is left is rounding
            break
        w, t, (objective, slope, curvature) = w + length * step, t + length * change, trial
    raise ConvergenceError(
        "The fit in the ball did not converge. Look for values in X or y that are vastly "
        "larger than the rest, and for a corner in a loss that declares no dual."
    )


def minimise_kinked(
    offset: Array, g: Array, slopes: tuple[float, float], ridge: float, radius: float, norm: int
) -> Array:
    """The same for two lines that meet at t = 0, whose kink is rounded off less and less."""
    w, unit = np.zeros(g.shape[1]), np.abs(offset).mean() or 1.0
    for width in WIDTHS * unit:
        loss = partial(_rounded, low=slopes[0], high=slopes[1], width=width)
        w = minimise_smooth(offset, g, loss, ridge, radius, norm, w)
    return w


def sits_on_corner(phi: Function, t: Array) -> bool:
    """Whether φ has a corner so near some tᵢ that Newton's method may have stalled on it."""
    step = 4e-5 * (np.abs(t) + 1)
    near, far = (phi(t - h) - 2 * phi(t) + phi(t + h) for h in (step, 4 * step))
    # A smooth function bends 16 times as much over the longer step, and a corner 4 times.
    return bool(((far < 8 * near) & (near > 1e-4 * np.abs(phi(t + step) - phi(t)))).any())


def _rounded(t: Array, low: float, high: float, width: float) -> Derivatives:
    """The two lines, smoothed as a logarithmic barrier would, which suits Newton's method."""
    middle, half, q = (high + low) / 2, (high - low) / 2, np.sqrt(t * t + width * width)
    share = half / (width + q)
    value = middle * t + half * (q - width * np.log((width + q) * 1e-20 / width))
    return value, middle + share * t, share * width / q


def _in_round_ball(M: Array, b: Array) -> Array:
    """Minimise ‖Mv − b‖ over ‖v‖ ≤ 1, for an invertible M. The solution is a ridge fit."""
    lapack, scale = scipy.linalg.lapack, np.abs(M).max()
    M, identity, ridge = M / scale, np.eye(len(b)), 1e-150
    gram, pull = M.T @ M, b @ M / scale
    for _ in range(100):
        root, v, _ = lapack.dposv(gram + ridge * identity, pull)
        length = np.sqrt(v @ v)
        if length <= 1 + 1e-13:
            break
        # Newton's method on 1/length, which is concave in the ridge, never overshoots.
        shrinkage = lapack.dtrtrs(root, v / length, trans=1)[0]
        ridge += (length - 1) / (shrinkage @ shrinkage)
    return np.asarray(v / max(length, 1.0))


def _in_diamond(M: Array, b: Array, v: Array) -> Array:
    """Minimise ‖Mv − b‖ over ‖v‖₁ ≤ 1, with the columns that v uses and more as needed."""
    chosen = (v != 0) | (len(v) <= 2 * FEW)
    for attempt in range(len(v) + 1):
        pull = np.abs((M @ v - b) @ M)
        wanted = ~chosen & (pull > pull[chosen].max(initial=0))
        if attempt and not wanted.any():
            break
        chosen[np.argsort(-np.where(chosen, 0, pull))[:FEW]] = True
        v = np.zeros(len(v))
        v[chosen] = _mix_corners(M[:, chosen], b)
    return v


def _mix_corners(M: Array, b: Array) -> Array:
    """The same with all the columns. A point of the ball is a mixture of its 2d corners."""
    corners = np.hstack([M, -M]) - b[:, None]
    # Non-negative least squares finds a multiple of the mixture that is nearest to zero.
    scale = np.linalg.norm(b) + 1e-10 * np.abs(M).max() + 1e-300
    system = np.vstack([corners / scale, np.ones(2 * M.shape[1])])
    last = np.append(np.zeros(len(M)), 1.0)
    mixture = scipy.optimize.nnls(system, last, maxiter=50 * system.shape[1])[0]
    return np.asarray(np.subtract(*mixture.reshape(2, -1)) / mixture.sum())
