"""Labellings, shattering and the growth function."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from lecturelib._numerics import bit_tables
from lecturelib._support.batches import Member
from lecturelib._support.checks import Array, as_count, as_sample, require_signs
from lecturelib.classes.classifiers import ClassifierClass
from lecturelib.predictors import predictions, remember_columns


def require_classifiers(H: object) -> None:
    """Refuse a class whose labellings cannot be counted."""
    if not isinstance(H, ClassifierClass):
        raise TypeError(
            "Expected a class of classifiers, with its brackets: Thresholds(), Intervals(), "
            f"Rectangles(), HalfSpaces(dim) or FiniteClass(predictors); got {H!r}."
        )


def labellings(H: ClassifierClass[Any], X: ArrayLike) -> Array:
    """The distinct labellings of the points X by H: one ±1 row each, in increasing order.

    Their number is N_H(x₁, …, xₙ). Whole numbers are treated exactly, and floats that are
    tied or collinear to within rounding count as such. A table of more than 5·10⁷ entries
    is refused.

    >>> import lecturelib as ll
    >>> labellings(ll.Thresholds(), [0.2, 0.7]).tolist()
    [[-1, -1], [-1, 1], [1, 1]]
    >>> len(labellings(ll.HalfSpaces(2), [[0.1, 0.3], [0.2, 0.6], [0.3, 0.9]]))
    6
    """
    require_classifiers(H)
    points = H.read(X)
    table = H.table(points)
    bit_tables.require_listable(len(table), len(points))
    return np.where(
        bit_tables.unpack(bit_tables.distinct(bit_tables.pack(table)), len(points)), 1, -1
    )


def realise(H: ClassifierClass[Member], X: ArrayLike, labels: ArrayLike) -> Member | None:
    """A member of H that gives the points X these ±1 labels, or None if there is none.

    >>> import lecturelib as ll
    >>> realise(ll.Intervals(), [1, 2, 3], [-1, 1, -1])
    Interval(1.5, 2.5)
    >>> print(realise(ll.Intervals(), [1, 2, 3], [1, -1, 1]))
    None
    """
    require_classifiers(H)
    points, signs = as_sample(H.read(X), labels)
    require_signs(signs, "labels")
    h = H.heaviest(points, signs)
    return remember_columns(h, X) if (predictions(h, points) == signs).all() else None


def growth(H: ClassifierClass[Any], n: int) -> int:
    """The growth function: the largest number of labellings that H gives to n points.

    Rectangles have no formula, so theirs is found by search, for up to 7 points in the plane.
    A count of more than 20,000 digits is refused.

    >>> import lecturelib as ll
    >>> [growth(H, 10) for H in (ll.Thresholds(), ll.Intervals(), ll.HalfSpaces(2))]
    [11, 56, 92]
    """
    require_classifiers(H)
    return H.growth(as_count(n, "n"))
