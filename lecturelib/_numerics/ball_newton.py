"""Newton's method for a smooth convex loss, over the weights in the unit ball.

Each step minimises the quadratic model over the ball exactly. Clarabel could solve that model,
but it makes a fit 5 to 100 times as slow, and the weights less accurate.
"""

import numpy as np
import scipy

from lecturelib._numerics.newton import WIDE
from lecturelib._numerics.one_variable import Smooth
from lecturelib._support.checks import Array
from lecturelib._support.errors import ConvergenceError

STEPS = 2000  # on a separable sample, a step adds about 1 to the margins
FEW = 30  # the columns that may join at once, in the ℓ₁ ball


def minimise_smooth(offset: Array, g: Array, loss: Smooth, ridge: float, norm: int) -> Array:
    """Minimise the mean of φ(offset + g·v), plus ridge·‖v‖², over ‖v‖ ≤ 1."""
    (n, dim), v = g.shape, np.zeros(g.shape[1])
    unit, reach = np.abs(offset).mean() or 1.0, max(g.max(), -g.min()) or 1.0

    def objective(v: Array) -> float:
        with np.errstate(over="ignore", invalid="ignore"):  # a wild trial step is just refused
            return float(loss(offset + g @ v)[0].mean() + ridge * (v @ v))

    value = start = objective(v)
    if norm == 2 and dim >= WIDE:
        guess, solved = _by_gradients(offset, g, loss, ridge)
        if solved:
            return guess
        if (trial := objective(guess)) < value:
            v, value = guess, trial
    used = None
    for _ in range(STEPS):
        _, slope, curvature = loss(t := offset + g @ v)
        # Where φ is straight, a trace of curvature keeps the model's minimum near the ball.
        trace = np.abs(slope) * (1e-10 / (np.abs(t) + unit) + 1e-4 / reach) + 1e-300
        root, gradient = (
            np.sqrt(np.maximum(curvature, trace) / n),
            slope @ g / n + 2 * ridge * v,
        )
        # The model is ‖residual + M·step‖²/2.
        if n < dim and not ridge:
            M, residual = g * root[:, None], slope / (n * root)
        else:
            # Near the end the curvature hardly changes, so the last Hessian serves again.
            if used is None or (np.abs(root - used) > 5e-4 * used).any():
                used, M = root, g * root[:, None]
                hessian = M.T @ M
                hessian.flat[:: dim + 1] += 2 * ridge + 1e-12 * hessian.diagonal() + 1e-300
                M = np.linalg.cholesky(hessian).T
            residual = scipy.linalg.lapack.dtrtrs(M, gradient, trans=1)[0]
        b = M @ v - residual
        step = (_in_l2_ball(M, b) if norm == 2 else _in_l1_ball(M, b, v)) - v
        promise = -(gradient @ step)
        if abs(promise) <= 1e-12 * abs(value) + 1e-30 * abs(start):
            return v + step if objective(v + step) <= value else v
        for length in 0.5 ** np.arange(60):
            if (trial := objective(v + length * step)) < value - 1e-4 * length * abs(promise):
                break
        else:
            if abs(promise) <= 1e-8 * abs(start):
                return v  # what is left is rounding
            break
        v, value = v + length * step, trial
    raise ConvergenceError(
        "The fit in the ball did not converge. Look for values in X or y that are vastly "
        "larger than the rest, and for a corner in a loss that declares no dual."
    )


def _by_gradients(offset: Array, g: Array, loss: Smooth, ridge: float) -> tuple[Array, bool]:
    """Projected gradient steps in the ℓ₂ ball, and whether they have reached the minimum.

    Each step is as long as the curvature along the last one suggests (Barzilai and Borwein).
    """
    (n, dim), (v, move, last) = g.shape, np.zeros((3, g.shape[1]))
    with np.errstate(all="ignore"):
        for turn in range(dim // 2 + 10):
            values, slope, curvature = loss(offset + g @ v)
            gradient = slope @ g / n + 2 * ridge * v
            # By convexity, the objective is within twice this residual of its minimum.
            residual = gradient - min(gradient @ v, 0.0) * (v @ v > 1 - 1e-14) * v
            if np.sqrt(residual @ residual) < 1e-9 * abs(values.sum()) / n < np.inf:
                return v, True
            if turn:
                change = gradient - last
                length = move @ change / (change @ change)
            else:
                length = 1 / (
                    curvature @ (g @ gradient) ** 2 / (n * gradient @ gradient) + 2 * ridge
                )
            new = v - length * gradient
            new /= max(1.0, np.sqrt(new @ new))
            v, move, last = new, new - v, gradient
    return v, False


def _in_l2_ball(M: Array, b: Array) -> Array:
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


def _in_l1_ball(M: Array, b: Array, v: Array) -> Array:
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
