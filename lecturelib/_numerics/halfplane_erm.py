"""The heaviest half-plane, in n² log n steps.

A separating line can be moved until it touches one positive point and no other. So turn a
line about each point: the weight on either side changes only when it passes another point.
"""

from collections.abc import Iterator

import numpy as np

from lecturelib._numerics.rounding import ROUNDING, frame, uncertainty
from lecturelib._support.checks import Array
from lecturelib._support.errors import require_at_most
from lecturelib._support.progress import progress

MAX_PAIRS = 4 * 10**8  # 20,000 points
BLOCK = 2**15  # pairs handled at once, which fit in the processor's cache


def _turns(X: Array, pivots: Array) -> Iterator[tuple[Array, Array, Array, Array, Array]]:
    """For blocks of pivots: the other points in the order in which the line meets them.

    Also whether each lies above (+1) or below (−1) the pivot, and the middle and the width
    of the range of angles that follows it. A width is zero between collinear points.
    """
    n = len(X)
    require_at_most(
        MAX_PAIRS,
        n * n,
        f"The best half-plane for {n:,} distinct points would compare {{}} pairs",
        "Use fewer points, or minimise a surrogate: erm(Linear(), LogisticLoss(), X, y).",
    )
    origin, unit = frame(X, centred=True)
    (x, y), (ex, ey) = (X / unit - origin / unit).T.copy(), (uncertainty(X) / unit).T.copy()
    step = max(1, BLOCK // n)
    for start in progress(range(0, len(pivots), step), "Half-planes"):
        pivot = pivots[start : start + step, None]
        dx, dy = x - x[pivot], y - y[pivot]
        above = np.where((dy > 0) | ((dy == 0) & (dx > 0)), 1.0, -1.0)
        angle = np.arctan2(np.abs(dy), dx * above)
        np.put_along_axis(angle, pivot, np.inf, axis=1)
        order = np.argsort(angle, axis=1)[:, :-1]
        flat = order + n * np.arange(len(pivot))[:, None]
        dx, dy, angle = np.abs(dx.take(flat)), np.abs(dy.take(flat)), angle.take(flat)
        far = np.maximum(dx, dy)
        slack = (dx / far * (ey[order] + ey[pivot]) + dy / far * (ex[order] + ex[pivot])) / far
        low, high = angle + slack + ROUNDING, np.roll(angle - slack, -1, axis=1)
        high[:, -1] += np.pi
        yield pivot, order, above.take(flat), (low + high) / 2, np.maximum(high - low, 0.0)


def _sides(weights: Array, pivot: Array, order: Array, above: Array) -> tuple[Array, Array]:
    """The weights to the left and to the right of each line, both with the pivot's."""
    met, total = weights[order], weights.sum()
    passed = np.cumsum(met * above, axis=1)
    own = weights[pivot]
    left = (total + own + passed[:, -1:]) / 2 - passed
    return left, total + own - left


def largest_sums(X: Array, weights: Array) -> Array:
    """The weight of the heaviest half-plane, for each row of weights on distinct points."""
    best: Array = np.maximum(weights.sum(axis=1), 0.0)
    columns = np.ascontiguousarray(weights.T, dtype=float)
    total = columns.sum(axis=0)
    for pivots, orders, aboves, _, widths in _turns(X, np.arange(len(X) * (len(X) > 1))):
        for (pivot,), order, above, width in zip(pivots, orders, aboves, widths, strict=True):
            passed = np.cumsum(columns[order] * above[:, None], axis=0)
            middle = passed[-1] / 2
            passed = passed if width.all() else passed[width > 0]
            if len(passed):
                swing = np.maximum(passed.max(axis=0) - middle, middle - passed.min(axis=0))
                best = np.maximum(best, (total + columns[pivot]) / 2 + swing)
    return best


def heaviest_side(X: Array, weights: Array) -> tuple[Array, Array]:
    """Which of the distinct points the heaviest half-plane holds, and its normal.

    The normal is in the units of `frame`. Ties go to a constant, +1 first, and then to the
    line with the most room to turn.
    """
    best = (max(weights.sum(), 0.0), np.inf)
    inside, normal = np.full(len(X), weights.sum() >= 0), np.zeros(2)
    pivots = np.flatnonzero((weights > 0) & (len(X) > 1))
    for pivot, order, above, angle, width in _turns(X, pivots):
        left, right = _sides(weights, pivot, order, above)
        value = np.where(width > 0, np.maximum(left, right), -np.inf)
        i, k = divmod(int(((value == value.max()) * width).argmax()), len(X) - 1)
        if (value[i, k], width[i, k]) > best:
            best, side = (value[i, k], width[i, k]), 1 if left[i, k] >= right[i, k] else -1
            inside = np.ones(len(X), dtype=bool)
            inside[order[i]] = np.where(np.arange(len(X) - 1) > k, side, -side) == above[i]
            normal = side * np.array([-np.sin(angle[i, k]), np.cos(angle[i, k])])
    return inside, normal
