"""Shattering and the VC dimension."""

import contextlib
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from lecturelib._support.checks import Array
from lecturelib._support.errors import require_at_most
from lecturelib.classes.classifiers import ClassifierClass
from lecturelib.theory.counting import labellings, require_classifiers

MAX_READS = 10**9  # table entries that the search for a shattered subset may read


class VCDimension(int):
    """A whole number V, with V shattered ``points`` as its witness.

    If the points were chosen from a given X, ``subset`` holds their row numbers.
    """

    points: Array
    subset: list[int]

    def __new__(cls, X: Array, subset: list[int]) -> Self:
        dimension = super().__new__(cls, len(subset))
        dimension.points, dimension.subset = X[subset], subset
        return dimension

    def __reduce__(self) -> tuple[Any, ...]:
        return int.__new__, (type(self), int(self)), self.__dict__


def shatters(H: ClassifierClass[Any], X: ArrayLike) -> bool:
    """Whether H gives the n points X all 2ⁿ labellings.

    >>> import lecturelib as ll
    >>> shatters(ll.Intervals(), [1, 2]), shatters(ll.Intervals(), [1, 2, 3])
    (True, False)
    """
    require_classifiers(H)
    points = H.read(X)
    if len(points) > _size_limit(H, points):
        return False
    subset = H.shattered_subset(points)
    if subset is not None:
        return len(subset) == len(points)
    return bool(len(labellings(H, points)) == 2 ** len(points))


def vc_dimension(H: ClassifierClass[Any], X: ArrayLike | None = None) -> VCDimension:
    """The size of the largest set that H shatters or, given X, of the largest subset of X.

    The result is an integer whose ``points`` are such a set. A finite class needs X.

    >>> import lecturelib as ll
    >>> vc_dimension(ll.HalfSpaces(2))
    3
    >>> V = vc_dimension(ll.FiniteClass([ll.Threshold(0.5), ll.Threshold(1.5)]), [0, 1, 2])
    >>> V, V.subset
    (1, [1])
    """
    require_classifiers(H)
    if X is None:
        points = H.shattered_points()
        return VCDimension(points, list(range(len(points))))
    points = H.read(X)
    subset = H.shattered_subset(points)
    if subset is None:
        subset = _largest_shattered(labellings(H, points) > 0, _size_limit(H, points))
    return VCDimension(points, subset)


def _size_limit(H: ClassifierClass[Any], X: Array) -> int:
    """A size that no shattered subset of X exceeds."""
    with contextlib.suppress(ValueError):
        return len(H.shattered_points())
    return len(X)


def _largest_shattered(table: Array, limit: int) -> list[int]:
    """Grow shattered sets of columns, and drop those that cannot beat the best so far."""
    limit = min(limit, len(table).bit_length() - 1)
    best: list[int] = []
    reads = 0

    def extend(chosen: list[int], cell: Array, candidates: Array) -> None:
        # The rows fall into cells by their labels on the chosen columns.
        nonlocal best, reads
        best = max(best, chosen, key=len)
        reads += len(table) * len(candidates) + 10**4
        require_at_most(
            MAX_READS,
            reads,
            f"The VC dimension lies between {len(best)} and {limit}. Settling it would read "
            "more than {} table entries",
            "Use fewer points, or test a subset with shatters(H, X).",
        )
        sizes = np.bincount(cell)
        rows = table[:, candidates][np.argsort(cell, kind="stable")]
        ones = np.add.reduceat(rows, np.cumsum(sizes) - sizes, axis=0, dtype=np.int32)
        smallest = np.minimum(ones, sizes[:, None] - ones).min(axis=0)
        for k in np.flatnonzero(smallest).tolist():
            more = len(best) - len(chosen)  # columns needed after this one, to beat the best
            useful = smallest >= 2**more
            if useful[k] and len(best) < limit and useful[k + 1 :].sum() >= more:
                column = int(candidates[k])
                rest = candidates[k + 1 :][useful[k + 1 :]]
                extend([*chosen, column], 2 * cell + table[:, column], rest)

    different = np.unique(np.packbits(table, axis=0), axis=1, return_index=True)[1]
    extend([], np.zeros(len(table), dtype=np.intp), np.sort(different))
    return best
