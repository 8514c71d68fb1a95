"""Exact geometry: intersections of half-spaces, polygons, and curves of degree two.

A polygon is an array ``(..., k, 2)`` of vertices in counter-clockwise order. Vertices may
repeat, so that all the polygons of a batch have the same number.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import scipy

from lecturelib._support.checks import Array


@dataclass(frozen=True, eq=False)
class Region:
    """The points x where ``coef @ x + intercept`` ≥ 0 in all m rows of an ``(m, d)`` array."""

    coef: Array
    intercept: Array

    @classmethod
    def box(cls, lower: Array, upper: Array) -> Self:
        """The box between two corners, which may be infinite."""
        offsets, axes = np.concatenate([-lower, upper]), np.eye(len(lower))
        if offsets.min() == -np.inf:
            return cls(0 * axes[:1], -np.ones(1))
        finite = offsets < np.inf
        region = cls(np.concatenate([axes, -axes])[finite], offsets[finite])
        vars(region)["corners"] = lower, upper  # saves working them out again
        return region

    @cached_property
    def corners(self) -> tuple[Array, Array] | None:
        """The lower and the upper corner, if the region is a box."""
        if (np.count_nonzero(self.coef, axis=1) > 1).any():
            return None
        with np.errstate(all="ignore"):
            cuts = -self.intercept[:, None] / self.coef
        empty = (~self.coef.any(axis=1) & (self.intercept < 0)).any()
        lower = cuts.max(axis=0, where=self.coef > 0, initial=np.inf if empty else -np.inf)
        return lower, cuts.min(axis=0, where=self.coef < 0, initial=np.inf)

    def complement(self) -> list["Region"]:
        """Disjoint regions that make up the rest of space, but for their boundaries."""
        pieces = []
        for last in range(len(self.coef)):
            if self.coef[last].any() or self.intercept[last] < 0:
                signs = np.append(np.ones(last), -1)
                coef, intercept = self.coef[: last + 1], self.intercept[: last + 1]
                pieces.append(Region(signs[:, None] * coef, signs * intercept))
        return pieces

    def heights(self, X: Array) -> Array:
        """The ``(n, m)`` values of the m affine functions."""
        return np.asarray(X @ self.coef.T + self.intercept)

    def cut(self, polygon: Array) -> Array:
        """The part of each convex polygon that lies in the region."""
        for coef, intercept in zip(self.coef, self.intercept, strict=True):
            polygon = clip(polygon, coef, intercept)
            # Each cut doubles the vertices, so drop those that repeat in every polygon.
            moves = np.diff(polygon, axis=-2).any(axis=-1).reshape(-1, polygon.shape[-2] - 1)
            polygon = polygon[..., np.append(True, moves.any(axis=0)), :]
        return polygon


def rectangle(lower: Array, upper: Array) -> Array:
    """The polygons between corners of shape ``(..., 2)``."""
    far = np.array([[0, 0], [1, 0], [1, 1], [0, 1]], dtype=bool)
    return np.where(far, np.maximum(lower, upper)[..., None, :], lower[..., None, :])


def clip(polygon: Array, coef: Array, intercept: Array) -> Array:
    """The part of each convex polygon where coef·x + intercept ≥ 0, with 2k vertices.

    >>> square = rectangle(np.zeros(2), np.ones(2))
    >>> print(area(clip(square, np.array([-1, -1]), np.array(0.5))))
    0.125
    """
    height = (polygon @ coef[..., None]) + np.asarray(intercept)[..., None, None]
    onward, step = np.roll(height, -1, axis=-2), np.roll(polygon, -1, axis=-2) - polygon
    crosses = (height >= 0) != (onward >= 0)
    crossing = polygon + step * (crosses * height / np.where(crosses, height - onward, 1))
    # What lies outside collapses to one point of the cut, where it encloses no area.
    spare = np.take_along_axis(crossing, crosses.argmax(axis=-2, keepdims=True), axis=-2)
    start = np.where(height >= 0, polygon, np.where(crosses, crossing, spare))
    pairs = np.stack([start, np.where(crosses, crossing, start)], axis=-2)
    return pairs.reshape(*pairs.shape[:-3], -1, 2)


def fan(polygon: Array) -> Array:
    """The signed areas of the triangles that join the first vertex to each later edge."""
    x, y = np.moveaxis(polygon[..., 1:, :] - polygon[..., :1, :], -1, 0)
    return np.asarray((x[..., :-1] * y[..., 1:] - x[..., 1:] * y[..., :-1]) / 2)


def area(polygon: Array) -> Array:
    """The area of each polygon."""
    return np.asarray(fan(polygon).sum(axis=-1)).clip(0)


def gaussian_rectangle(lower: Array, upper: Array, correlation: Array) -> Array:
    """The mass between corners ``(..., 2)`` for two correlated standard Gaussians."""
    ndtr, owens_t = scipy.special.ndtr, scipy.special.owens_t
    root = np.sqrt((1 - correlation) * (1 + correlation))

    def below(h: Array, k: Array) -> Array:
        # Owen's formula divides by h and by k, and is continuous across zero.
        h, k = (np.where(np.abs(z) < 1e-100, 1e-100, z.clip(-40, 40)) for z in (h, k))
        parts = (
            ndtr(a) / 2 - owens_t(a, (b / a - correlation) / root) for a, b in ((h, k), (k, h))
        )
        return np.asarray(sum(parts) - (h * k < 0) / 2)

    (a, b), (c, d) = np.moveaxis(lower, -1, 0), np.moveaxis(np.maximum(lower, upper), -1, 0)
    return np.asarray((below(c, d) - below(a, d)) - (below(c, b) - below(a, b))).clip(0)


def roots(a: Array, b: Array, c: Array) -> Array:
    """Both roots of each a·t² + b·t + c, side by side. Complex ones give their real part."""
    with np.errstate(all="ignore"):
        discriminant = b * b - 4 * a * c
        q = -(b + np.copysign(np.sqrt(discriminant.clip(0)), b)) / 2
        both = np.concatenate([q / a, np.where(discriminant > 0, c / q, np.inf)], axis=-1)
    return np.where(np.isnan(both), np.inf, both)


class Conics:
    """The m curves of the (u, v) plane where polynomials of degree two or less vanish.

    ``heights`` maps ``(n, 2)`` points to the ``(n, m)`` values of the polynomials.
    """

    def __init__(self, heights: Callable[[Array], Array]) -> None:
        probes = np.array([[0.0, 0], [1, 0], [-1, 0], [0, 1], [0, -1], [1, 1]])
        values = heights(probes)
        if values.shape[1] > 2:  # a law and its Bayes predictor name the same curves
            values = np.unique(values, axis=1)
        self.c, east, west, north, south, corner = values
        self.u, self.uu = (east - west) / 2, (east + west) / 2 - self.c
        self.v, self.vv = (north - south) / 2, (north + south) / 2 - self.c
        self.uv = corner - east - north + self.c

    def crossings(self, u: Array) -> Array:
        """For each u, the values of v at which its vertical line meets the curves."""
        u = u[:, None]
        return roots(self.vv, self.v + self.uv * u, self.c + (self.u + self.uu * u) * u)

    def events(self, levels: Array) -> Array:
        """The u where a curve turns back or reaches a level of v, or two lines meet."""
        v = levels[:, None]
        reached = roots(self.uu, self.u + self.uv * v, self.c + (self.v + self.vv * v) * v)
        turns = roots(
            self.uv**2 - 4 * self.vv * self.uu,
            2 * self.uv * self.v - 4 * self.vv * self.u,
            self.v**2 - 4 * self.vv * self.c,
        )
        c, u = np.outer(self.c, self.v), np.outer(self.u, self.v)
        with np.errstate(all="ignore"):
            meetings = ((c.T - c) / (u - u.T)).ravel()
        if (
            len(c) > 8
        ):  # so many lines part classes, whose regions have corners where three meet
            _, first, counts = np.unique(
                meetings.round(9), return_index=True, return_counts=True
            )
            meetings = meetings[first[counts > 2]]
        found = np.concatenate([reached, turns, meetings], axis=None)
        return np.unique(found[np.isfinite(found)])
