"""The book's bounds, each in the lectures' form and, with ``sharp``, in its sharper one.

A bound on an error rate says nothing when it exceeds 1. It is returned all the same, so
that a figure can show where that happens. An array of sample sizes n gives an array.
"""

import math
from collections.abc import Callable, Sized
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from lecturelib._support.checks import Array, as_count, as_positive
from lecturelib.theory.conditions import Bound, SampleTooSmallError, as_chance, as_size, plain
from lecturelib.theory.sauer import log_sauer_bound

LARGEST_SAMPLE = 10**30


def maximal_bound(k: int, sigma: float = 1.0) -> float:
    """σ√(2 log k): a bound on the mean maximum of k sub-Gaussian variables of parameter σ.

    >>> round(maximal_bound(5), 3)
    1.794
    """
    return as_positive(sigma, "sigma", zero=True) * math.sqrt(2 * math.log(as_count(k, "k")))


def hoeffding_tail(n: ArrayLike, t: float, *, two_sided: bool = True) -> Bound:
    """2 exp(−2nt²): a bound on the chance that a mean strays by t from its expectation.

    The n terms are independent and lie in [0, 1]. For one side, the factor 2 is dropped.

    >>> round(hoeffding_tail(100, 0.1), 4)
    0.2707
    """
    t = as_positive(t, "t", zero=True)
    return plain((2 if two_sided else 1) * np.exp(-2 * as_size(n) * t * t))


def hoeffding_bound(n: ArrayLike, delta: float, *, k: int = 1, two_sided: bool = True) -> Bound:
    """√(log(2k/δ) / 2n): with probability 1 − δ, k risks all lie this near their estimates.

    The loss lies in [0, 1], and the k predictors are fixed before the n cases are drawn.
    For one side, the factor 2 in the logarithm is dropped.

    >>> round(hoeffding_bound(1000, 0.05), 4)
    0.0429
    """
    events = as_count(k, "k") * (2 if two_sided else 1)
    return plain(np.sqrt((math.log(events) - math.log(as_chance(delta))) / (2 * as_size(n))))


def finite_class_bound(
    k: int, n: ArrayLike, *, sharp: bool = False, delta: float | None = None
) -> Bound:
    """√(2 log k / n): a bound on the mean estimation error of ERM among k classifiers.

    It also bounds E max(R − Rₙ), and ``sharp`` halves it. With ``delta`` it is instead
    √(2 log(2k/δ) / n), a bound on the estimation error that holds with probability 1 − δ;
    ``sharp`` then puts k for 2k. The k classifiers are fixed before sampling, so k is not a
    count of labellings: for that, see `massart_bound`.

    >>> round(finite_class_bound(50, 100), 5), round(finite_class_bound(50, 100, sharp=True), 5)
    (0.27971, 0.13986)
    """
    if delta is not None:
        return 2 * hoeffding_bound(n, delta, k=k, two_sided=not sharp)
    return plain(maximal_bound(k, 0.5 if sharp else 1.0) / np.sqrt(as_size(n)))


def _from_count(log_count: Bound, n: Array, sharp: bool) -> Bound:
    return plain((1 if sharp else 2) * np.sqrt(2 * log_count / n))


def massart_bound(labellings: int, n: ArrayLike, *, sharp: bool = False) -> Bound:
    """2√(2 log N / n), for a class that gives n points N labellings.

    With ``sharp`` the leading 2 is dropped, and it is Massart's bound on the Rademacher
    complexity at those points. Its mean over samples bounds E sup(R − Rₙ) for the 0-1 loss.

    >>> round(massart_bound(56, 10, sharp=True), 4)
    0.8973
    """
    if isinstance(labellings, Sized):
        raise TypeError("Give the number of labellings, as in len(labellings(H, X)).")
    count = as_count(labellings, "labellings")
    least = (count - 1).bit_length()
    n = as_size(n, least, f"n ≥ {least}, since n points have at most 2ⁿ labellings")
    return _from_count(math.log(count), n, sharp)


def half_plane_bound(n: ArrayLike, *, sharp: bool = False) -> Bound:
    """4√(log n / n): a bound on the mean estimation error of 0-1 ERM over half-planes.

    It needs n ≥ 2. With ``sharp`` it is √(2 log(n² − n + 2) / n), from the exact count.

    >>> round(half_plane_bound(1000), 4), round(half_plane_bound(1000, sharp=True), 4)
    (0.3325, 0.1662)
    """
    n = as_size(n, 2, "n ≥ 2")
    return _from_count(np.log(n * n - n + 2 if sharp else n * n), n, sharp)


def vc_bound(V: int, n: ArrayLike, *, sharp: bool = False) -> Bound:
    """2√((2V/n) log(en/V)): a bound on the mean estimation error at VC dimension V.

    It needs exact ERM, the 0-1 loss and n ≥ V ≥ 1, and also bounds E sup(R − Rₙ). With
    ``sharp`` it is √(2 log S / n), where S is `sauer_sum`, and holds for every n.

    >>> round(vc_bound(3, 1000), 4), round(vc_bound(3, 1000, sharp=True), 4)
    (0.4043, 0.1946)
    """
    return _from_count(log_sauer_bound(V, n, sharp=sharp), as_size(n), sharp)


def sample_size(bound: Callable[..., Bound], accuracy: float, **arguments: Any) -> int:
    """The least n at which a bound is at most ``accuracy``, which lies in (0, 1].

    Name the bound's other arguments. The bound must not rise again once it is below 1.

    >>> sample_size(vc_bound, 0.1, V=3)
    23966
    >>> sample_size(hoeffding_bound, 0.01, delta=0.05)
    18445
    """
    if as_positive(accuracy, "accuracy") > 1:
        raise ValueError(f"accuracy must be at most 1; got {accuracy!r}. For 5%, give 0.05.")

    def enough(n: int) -> bool:
        try:
            return bool(bound(n=n, **arguments) <= accuracy)
        except SampleTooSmallError:
            return False

    low, high = 0, 1
    while not enough(high):
        if high > LARGEST_SAMPLE:
            raise ValueError(
                f"The bound is still above {accuracy} at n = {LARGEST_SAMPLE:.0e}."
            )
        low, high = high, 2 * high
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (low, middle) if enough(middle) else (middle, high)
    return high
