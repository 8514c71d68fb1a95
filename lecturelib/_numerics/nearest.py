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
        self.totals = np.column_stack(
            [np.bincount(place), *(np.bincount(place, column) for column in values.T)]
        )

    @cached_property
    def tree(self) -> Any:
        return scipy.spatial.KDTree(self.points, leafsize=16, balanced_tree=False)

    def means(self, ks: Sequence[int], X: Array) -> Array:
        """The ``(len(ks), m, c)`` means of the values of the k rows nearest to each input."""
        (X, place), width = _distinct(X), max(ks) + 1
        if self._tree_is_faster(width):
            # A few inputs show how many points to fetch, so that most ties are among them.
            some = X[:: 1 + len(X) // 16]
            radii = self.tree.query(some, [max(ks)], p=np.inf)[0][:, 0] * (1 + 1e-12)
            sizes = self.tree.query_ball_point(some, radii, np.inf, return_length=True)
            width = max(width, np.sort(sizes)[len(some) * 7 // 8] + 1)
        return self._means(ks, X, width).take(place, axis=1)

    def _tree_is_faster(self, width: int) -> bool:
        """Whether a tree beats computing every distance. The constants come from timings."""
        return bool(len(self.points) > 8 * width * 1.6 ** min(self.points.shape[1], 50))

    def _means(self, ks: Sequence[int], X: Array, width: int) -> Array:
        if self._tree_is_faster(width):
            blocks = _blocks(X, width * self.totals.shape[1])
            return np.concatenate([self._by_tree(ks, part, width) for part in blocks], axis=1)
        blocks = _blocks(X, max(len(self.points), max(ks) * self.totals.shape[1]))
        return np.concatenate([self._by_every_distance(ks, part) for part in blocks], axis=1)

    def _by_tree(self, ks: Sequence[int], X: Array, width: int) -> Array:
        distances, nearest = self.tree.query(X, width, p=np.inf)
        found, reach = self._from_nearest(ks, X, distances, nearest)
        if (again := distances[:, -1] <= reach).any():  # more points may tie
            found[:, again] = self._means(ks, X[again], 3 * width)
        return found

    def _by_every_distance(self, ks: Sequence[int], X: Array) -> Array:
        every = scipy.spatial.distance.cdist(X, self.points, "chebyshev")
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
        roundings = 2 * np.finfo(float).eps * (np.abs(X).max(axis=1)[:, None] + distances)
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
