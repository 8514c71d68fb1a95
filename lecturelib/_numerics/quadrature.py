"""Adaptive quadrature of many integrals at once.

SciPy's integrators refine one mesh for all the components of an integrand. Here every
integral has kinks of its own (one per fitted predictor, say), so each gets its own mesh.
"""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from numpy.polynomial import chebyshev

from lecturelib._support.checks import Array

#: ``f(which, x)``: row i of ``x`` holds points at which to evaluate integrand ``which[i]``.
Integrand: TypeAlias = Callable[[Array, Array], Array]

TOLERANCE = 1e-11  # relative to the integral of |f|
MAX_DEPTH = 44  # a cell this deep is as narrow as rounding allows
MAX_CELLS = 4096  # unfinished cells per integral, beyond which the error is just reported
FEW = 400  # points, below which interpolation saves nothing
CHUNK = 2**13  # cells evaluated together

# Clenshaw-Curtis nodes reach a cell's ends, so no jump can hide there. They stop a hair
# short, so that a jump exactly on the boundary belongs to neither cell.
NODES = -np.cos(np.linspace(0, np.pi, 17)) * (1 - 1e-12)
TO_CHEBYSHEV = np.linalg.inv(chebyshev.chebvander(NODES, 16)).T
WEIGHTS = TO_CHEBYSHEV[:, ::2] @ (2 / (1 - np.arange(0, 17, 2) ** 2))


def nodes_of(left: Array, right: Array) -> Array:
    """The 17 nodes of each cell, one row per cell."""
    nodes: Array = ((left + right) / 2)[:, None] + ((right - left) / 2)[:, None] * NODES
    return nodes


def misfit(values: Array) -> Array:
    """How far a cell's function may be from the polynomial through its 17 values."""
    last_coefficients: Array = np.abs(values @ TO_CHEBYSHEV[:, -3:]).sum(axis=1)
    return last_coefficients


def halves(left: Array, right: Array) -> tuple[Array, Array]:
    """Cut each cell in two, and keep the halves side by side."""
    middle = (left + right) / 2
    return np.column_stack([left, middle]).ravel(), np.column_stack([middle, right]).ravel()


def integrate(f: Integrand, edges: Array, tolerance: float = TOLERANCE) -> tuple[Array, Array]:
    """Return B integrals and their errors. Row b of ``edges`` is the first mesh of number b.

    Known kinks and jumps belong among the edges. Others are found by halving cells.

    >>> values, errors = integrate(lambda b, x: x ** (b[:, None] + 1), np.array([[0, 1]] * 2))
    >>> values.round(10).tolist()
    [0.5, 0.3333333333]
    """
    count = len(edges)
    which = np.repeat(np.arange(count), edges.shape[1] - 1)
    left, right = edges[:, :-1].ravel(), edges[:, 1:].ravel()
    which, left, right = (part[right > left] for part in (which, left, right))
    total, error, size, earlier = np.zeros((4, count))
    for depth in range(MAX_DEPTH + 1):
        value, magnitude, doubt = np.empty((3, len(which)))
        for start in range(0, len(which), CHUNK):
            rows = slice(start, start + CHUNK)
            values = f(which[rows], nodes_of(left[rows], right[rows]))
            half = (right[rows] - left[rows]) / 2
            with np.errstate(invalid="ignore"):  # an infinite integral has no misfit
                value[rows] = half * (values @ WEIGHTS)
                magnitude[rows] = half * (np.abs(values) @ WEIGHTS)
                doubt[rows] = 2 * half * misfit(values)
        doubt[~np.isfinite(doubt)] = 0.0
        scale = size + np.bincount(which, magnitude, count)
        again = doubt > tolerance * scale[which]
        if depth == MAX_DEPTH - 20:
            earlier += np.bincount(which, magnitude * again, count)
        if depth == MAX_DEPTH:
            # At a jump, twenty halvings shrink a cell's share a millionfold. At a pole they
            # do not, and the cell may hold far more than its nodes show.
            rest = np.bincount(which, magnitude * again, count)
            error += np.where(rest > np.maximum(1e-4 * scale, 1e-3 * earlier), np.inf, 4 * rest)
        again &= (np.bincount(which, again, count) <= MAX_CELLS)[which] & (depth < MAX_DEPTH)
        for running, part in ((total, value), (error, doubt), (size, magnitude)):
            running += np.bincount(which[~again], part[~again], count)
        if not again.any():
            break
        which = np.repeat(which[again], 2)
        left, right = halves(left[again], right[again])
    return total, error + 1e-14 * np.where(np.isfinite(size), size, 0.0)


def resolve(f: Callable[[Array], Array], low: float, high: float, probes: int) -> Array:
    """The points at which to cut an interval, so that the nodes miss no feature of f.

    f gives a row of values for each point. It is read at so many evenly spaced ``probes``, a
    power of two. A cell is halved until the polynomial through its nodes fits its probes.
    """
    seen = f(low + (high - low) * (np.arange(probes) + 0.5) / probes).T
    slack = 1e-9 * np.abs(seen).max(axis=1)[:, None, None]
    cells: Array = np.arange(8)
    count, cuts = len(cells), [np.empty(0)]
    while len(cells) and (each := probes // count) > 16:
        width = (high - low) / count
        left = low + width * cells
        values = f(nodes_of(left, left + width).ravel()).T.reshape(len(seen), len(cells), -1)
        basis = chebyshev.chebvander((2 * np.arange(each) + 1) / each - 1, 16)
        gaps = values @ TO_CHEBYSHEV @ basis.T - seen.reshape(len(seen), count, each)[:, cells]
        rough = (np.abs(gaps) > slack).any(axis=(0, 2))
        cuts.append((left[rough, None] + width * np.array([0, 0.5, 1])).ravel())
        count, cells = 2 * count, (2 * cells[rough, None] + [0, 1]).ravel()
    return np.unique(np.concatenate(cuts))


def gaussian_mean(
    f: Integrand, kinks: Array, reach: float = 37.0, tolerance: float = TOLERANCE
) -> tuple[Array, Array]:
    """Return B means E f(Z) for a standard Gaussian Z, and their errors.

    ``kinks`` has shape ``(B, k)``, where k may be 0. The range of integration grows, up to
    ±``reach``, until the integrand has died out. If it never does, the mean is infinite
    when the integrand is not even falling, and otherwise the tail is counted as error.

    >>> means, errors = gaussian_mean(lambda b, z: z**4, np.empty((1, 0)))
    >>> means.round(9).tolist()
    [3.0]
    """

    def weighted(which: Array, z: Array) -> Array:
        values: Array = f(which, z) * np.exp(-z * z / 2) / np.sqrt(2 * np.pi)
        return values

    count = len(kinks)
    mesh = np.array([-37, -28, -20, -14, -9, -6, -4, -2, 0, 2, 4, 6, 9, 14, 20, 28, 37.0])
    for limit in sorted({min(reach, candidate) for candidate in (9.0, 20.0, 37.0)}):
        edges = np.sort(np.hstack([np.tile(mesh, (count, 1)), kinks]).clip(-limit, limit))
        total, error = integrate(weighted, edges, tolerance)
        ends = np.tile([-limit, limit, 1 - limit, limit - 1], (count, 1))
        outer, inner = np.abs(weighted(np.arange(count), ends)).reshape(-1, 2, 2).sum(2).T
        # The floor spares a bounded function that only begins to rise at the very end.
        alive = np.isfinite(total) & (outer > tolerance * np.abs(total) + error + 1e-250)
        if not alive.any():
            return total, error
    diverges = alive & (outer >= inner)
    with np.errstate(divide="ignore", invalid="ignore"):
        tail = np.where(alive & ~diverges, outer / np.log(inner / outer), 0)
    return np.where(diverges, np.inf, total), np.where(diverges, 0, error + 2 * tail)


def quadratic_tail(a: Array, b: Array, c: float) -> tuple[float, float] | None:
    """P(Σ aⱼZⱼ² + bⱼZⱼ + c > 0) for independent standard Gaussians Zⱼ, and its error.

    It is ½ + (1/π) ∫ Im φ(t)/t dt over t > 0, where φ is the characteristic function. The
    result is None if φ dies out too slowly, as it may with few terms.
    """
    sd = np.sqrt(2 * a @ a + b @ b)

    def phi(t: Array) -> Array:
        logs = 1j * t * c / sd
        for square, line in zip(a / sd, b / sd, strict=True):
            factor = 1 - 2j * square * t
            logs -= (np.log(factor) + (line * t) ** 2 / factor) / 2
        return np.asarray(np.exp(logs))

    ends = 2.0 ** np.arange(9)
    if not sd or not (dead := np.abs(phi(ends)) < 1e-12).any():
        return None
    edges = np.append(0, ends[: dead.argmax() + 1])
    (value,), (error,) = integrate(lambda _, t: phi(t).imag / t, edges[None])
    return float(np.clip(0.5 + value / np.pi, 0, 1)), float(error + 1e-11)


def over_polygon(
    phi: Callable[[Array], Array], t: Array, areas: Array, kinks: tuple[float, ...]
) -> tuple[Array, Array]:
    """The integrals of φ(t(x)) over a polygon for B affine functions t, and their errors.

    ``t`` holds their ``(B, k)`` values at the vertices, and ``areas`` those of the triangles
    about the first vertex. On a triangle, t has a density that rises and then falls linearly.
    """
    (solid,) = np.nonzero(areas > 0)
    low, mode, high = np.sort([t[:, 0 * solid], t[:, solid + 1], t[:, solid + 2]], axis=0)
    rising = np.divide(mode - low, high - low, out=np.ones_like(low), where=high > low)
    weights = np.stack([rising, 1 - rising]) * areas[solid]
    start, run = np.ravel([low, high])[:, None], np.ravel([mode - low, mode - high])[:, None]
    bends = (np.array(kinks) - start) / np.where(run == 0, 1, run)
    edges = np.sort(np.hstack([np.tile([0, 0.5, 1], (len(run), 1)), bends.clip(0, 1)]))
    both = integrate(lambda b, u: 2 * u * phi(start[b] + run[b] * u), edges)
    parts = np.where(weights > 0, np.reshape(both, (2, *weights.shape)), 0) * weights
    return parts[0].sum(axis=(0, 2)), parts[1].sum(axis=(0, 2))


def interpolate(f: Callable[[Array], Array], x: Array) -> Array:
    """Evaluate a costly continuous function at many points, through polynomial pieces."""
    if len(x) <= FEW:
        return f(x)
    points, position = np.unique(x, return_inverse=True)
    result = np.empty(len(points))
    first, last = np.array([0]), np.array([len(points)])
    while len(first):
        # Cells are runs of points, so the pieces are narrow where the points are dense.
        few = last - first <= len(NODES)
        if few.any():
            rows = np.concatenate(list(map(np.arange, first[few], last[few])))
            result[rows] = f(points[rows])
        first, last = first[~few], last[~few]
        if not len(first):
            break
        left, right = points[first], points[last - 1]
        values = f(nodes_of(left, right).ravel()).reshape(-1, len(NODES))
        with np.errstate(invalid="ignore"):
            good = misfit(values) <= 10 * TOLERANCE * np.abs(values).min(axis=1)
        for cell in np.flatnonzero(good):
            run = slice(first[cell], last[cell])
            t = 2 * (points[run] - left[cell]) / (right[cell] - left[cell]) - 1
            result[run] = chebyshev.chebval(t, values[cell] @ TO_CHEBYSHEV)
        first, last = (ends.astype(int) for ends in halves(first[~good], last[~good]))
    return result[position]
