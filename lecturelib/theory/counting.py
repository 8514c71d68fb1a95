"""Labellings, the growth function, and Sauer's bound on it."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from lecturelib._numerics import bit_tables
from lecturelib._numerics.binomials import binomial_sum, log_binomial_sum
from lecturelib._support.batches import Member
from lecturelib._support.checks import Array, as_count, as_sample, require_signs
from lecturelib.classes.classifiers import ClassifierClass
from lecturelib.predictors import predictions, remember_columns
from lecturelib.theory.base import Bound, as_counts, as_size, each, plain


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


def sauer_sum(V: ArrayLike, n: ArrayLike) -> Any:
    """The sum of C(n, i) over i ≤ V, exactly. It equals 2ⁿ while n ≤ V.

    Arrays give an array of Python integers. A sum of more than 20,000 digits is refused:
    use `log_sauer_bound`.

    >>> sauer_sum(3, 10)
    176
    """

    def one(V: object, n: object) -> int:
        return binomial_sum(as_count(V, "V", minimum=0), as_count(n, "n"))

    return np.frompyfunc(one, 2, 1)(np.asarray(V, object), np.asarray(n, object))


def log_sauer_bound(V: ArrayLike, n: ArrayLike, *, sharp: bool = False) -> Bound:
    """The logarithm of Sauer's bound (en/V)^V, which holds for n ≥ V ≥ 1.

    With ``sharp``, it is the logarithm of `sauer_sum`, which holds for every n and V. The
    bound itself soon exceeds every float, and only its logarithm enters the theory.

    >>> round(log_sauer_bound(3, 10), 3)
    6.612
    """
    V = as_counts(V, "V", minimum=0 if sharp else 1)
    if sharp:
        return plain(each(lambda V, n: log_binomial_sum(int(V), n), V, as_size(n)))
    n = as_size(n, V, "n ≥ V = {} (with sharp=True it holds for every n)")
    return plain(V * (1 + np.log(n / V)))
