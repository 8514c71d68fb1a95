"""Means over the k nearest rows, where rows that tie for the last places share them."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import scipy

from lecturelib._support.checks import Array

BLOCK = 2**17  # numbers held at once


class NeighbourSearch:
    """Inputs ``(n, d)`` under the Chebyshev distance, with values ``(n, c)`` to average."""

    def __init__(self, X: Array, values: Array) -> None:
        # Equal inputs are stored once, with their number and the sum of their values.
        self.points, place = _distinct(X)
        self.has_fractions = (self.points != self.points.round()).any(axis=0)
        self.totals = np.column_stack(
            [np.bincount(place), *(np.bincount(place, column) for column in values.T)]
        )

    @cached_property
    def tree(self) -> Any:
        return scipy.spatial.KDTree(self.points, leafsize=16, balanced_tree=False)

    def means(self, ks: Sequence[int], X: Array) -> Array:
        """The ``(len(ks), m, c)`` means of the values of the k rows nearest to each input."""
        X, place = _distinct(X)
        return self._means(ks, X, max(ks) + 1).take(place, axis=1)

    def _means(self, ks: Sequence[int], X: Array, width: int) -> Array:
        """The means, from at least ``width`` points near each input."""
        limit, columns, dim = np.inf, self.totals.shape[1], X.shape[1]
        # A few inputs show how many points to fetch, and how far, to get most of the ties.
        some = X[:: 1 + len(X) // 16]
        if max(ks) == 1 and len(X) > 400 and not self.tree.query(some, p=np.inf)[0].any():
            dim = 0  # a tree finds its own points at once, in any dimension
        if self._tree_is_faster(width, dim):
            radii = self.tree.query(some, [max(ks)], p=np.inf)[0]
            radii = (radii + 2 * self._rounding(some, radii).max())[:, 0]
            sizes = self.tree.query_ball_point(some, radii, np.inf, return_length=True)
            limit = 2 * radii.max() or np.inf
            if sizes.max() > max(ks):
                width = max(width, sizes.max() + 1)
                limit = np.sort(radii)[len(some) * 3 // 4] or np.inf
        if self._tree_is_faster(width, dim):
            parts = [self._by_tree(ks, x, width, limit) for x in _blocks(X, width * columns)]
        else:
            blocks = _blocks(X, max(len(self.points), max(ks) * columns))
            # One table serves all blocks: getting fresh memory takes as long as filling it.
            table = np.empty((len(blocks[0]), len(self.points)))
            parts = [self._by_every_distance(ks, x, table[: len(x)]) for x in blocks]
        return np.concatenate(parts, axis=1)

    def _rounding(self, X: Array, distances: Array) -> Array:
        """By how much two equal distances from a row of X may differ, once rounded."""
        # Whole numbers are exact, however large, as a column of timestamps is.
        sizes = np.abs(X) * (self.has_fractions | (X.round() != X))
        return np.asarray(2 * np.finfo(float).eps * (sizes.max(axis=1)[:, None] + distances))

    def _tree_is_faster(self, width: int, dim: int) -> bool:
        """Whether a tree beats computing every distance. The constants come from timings."""
        size = len(self.points)
        return bool(size > 12 * width + np.sqrt(24 * width) * 1.7 ** min(dim, 50))

    def _by_tree(self, ks: Sequence[int], X: Array, width: int, limit: float) -> Array:
        distances, nearest = self.tree.query(X, width, p=np.inf, distance_upper_bound=limit)
        # Where the search stopped at the limit, the rest of the row only fills the table.
        distances, nearest = np.minimum(distances, limit), nearest % len(self.points)
        found, reach = self._from_nearest(ks, X, distances, nearest)
        if (again := distances[:, -1] <= reach).any():  # more points may count
            found[:, again] = self._means(ks, X[again], width * 3 // 2)
        return found

    def _by_every_distance(self, ks: Sequence[int], X: Array, every: Array) -> Array:
        scipy.spatial.distance.cdist(X, self.points, "chebyshev", out=every)
        width = min(max(ks) + 1, len(self.points))
        nearest = every.argpartition(width - 1, axis=1)[:, :width]
        distances = np.take_along_axis(every, nearest, 1)
        nearest = np.take_along_axis(nearest, distances.argsort(), 1)
        return self._from_nearest(ks, X, np.sort(distances), nearest, every)[0]

    def _from_nearest(
        self, ks: Sequence[int], X: Array, distances: Array, nearest: Array, every: Any = None
    ) -> tuple[Array, Array]:
        """The means, and the distance up to which they use points.

        ``nearest`` lists points by rising distance. Ties beyond them are found in ``every``.
        """
        # Entry [i, j] holds the number and the sum of the j points nearest to input i.
        running = np.zeros((len(X), nearest.shape[1] + 1, self.totals.shape[1]))
        self.totals.take(nearest, axis=0).cumsum(axis=1, out=running[:, 1:])
        roundings = self._rounding(X, distances)
        single = max(ks) < nearest.shape[1] == running[:, -1, 0].max()
        if single and (np.diff(distances) > roundings[:, 1:]).all():  # no ties
            return (running[:, ks, 1:] / np.c_[ks]).swapaxes(0, 1), distances[:, -2]
        rows, found, reach = np.arange(len(X)), [], np.zeros(len(X))
        for k in ks:
            last = rows, (running[:, :, 0] >= k).argmax(axis=1) - 1
            radius, rounding = distances[last], roundings[last]
            low, high = (radius - rounding)[:, None], (radius + rounding)[:, None]
            nearer = running[rows, (distances >= low).argmax(axis=1)]
            within = running[rows, (distances <= high).sum(axis=1)]
            if every is not None and (more := distances[:, -1] <= high[:, 0]).any():
                within[more] = (every <= high)[more] @ self.totals
            tied, places = within - nearer, k - nearer[:, :1]
            # One division, so that equal votes give exactly equal shares.
            total = nearer[:, 1:] * tied[:, :1] + places * tied[:, 1:]
            found.append(total / (k * tied[:, :1]))
            reach = np.maximum(reach, high[:, 0])
        return np.array(found), reach


def _blocks(rows: Array, cost: int) -> list[Array]:
    """The rows in blocks that fit in memory, if each row needs ``cost`` numbers."""
    step = max(1, BLOCK // cost)
    return [rows[start : start + step] for start in range(0, len(rows), step)]


def _distinct(X: Array) -> tuple[Array, Array]:
    """The distinct rows, and the place of each row among them. `np.unique` is much slower."""
    if np.diff(np.sort(X[:, 0])).all():
        return X, np.arange(len(X))
    order, place = np.lexsort(X.T), np.empty(len(X), dtype=int)
    is_new = np.append(True, np.diff(X[order], axis=0).any(axis=1))
    place[order] = is_new.cumsum() - 1
    return X[order[is_new]], place
