"""Bounds on the estimation error of ERM under the 0-1 loss.

Each has the lectures' form. Some have a sharper one too, which ``sharp`` selects.
"""

import numpy as np
from numpy.typing import ArrayLike

from lecturelib.theory.base import (
    Bound,
    as_counts,
    as_delta,
    as_size,
    log_count,
    plain,
)
from lecturelib.theory.counting import log_sauer_bound
from lecturelib.theory.deviation import hoeffding_bound, maximal_bound


def finite_class_bound(
    k: ArrayLike, n: ArrayLike, *, sharp: bool = False, delta: ArrayLike | None = None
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


def realisable_bound(k: ArrayLike, n: ArrayLike, *, delta: ArrayLike | None = None) -> Bound:
    """(1 + log k)/n: a bound on the mean risk of ERM among k classifiers, if one has risk 0.

    With ``delta`` it is log(k/δ)/n, a bound on the risk that holds with probability 1 − δ.

    >>> print(realisable_bound(1000, [100, 1000]).round(4))
    [0.0791 0.0079]
    """
    confidence = 1 if delta is None else -np.log(as_delta(delta))
    return plain((log_count(k, "k") + confidence) / as_size(n))


def half_plane_bound(n: ArrayLike, *, sharp: bool = False) -> Bound:
    """4√(log n / n): a bound on the mean estimation error of 0-1 ERM over half-planes.

    It needs n ≥ 2. With ``sharp`` it is √(2 log(n² − n + 2) / n), from the exact count.

    >>> round(half_plane_bound(1000), 4), round(half_plane_bound(1000, sharp=True), 4)
    (0.3325, 0.1662)
    """
    n = as_size(n, 2)
    if sharp:  # n² itself could overflow
        return plain(np.sqrt(2 * (np.log(n) + np.log(n - 1 + 2 / n)) / n))
    return plain(4 * np.sqrt(np.log(n) / n))


def vc_bound(V: ArrayLike, n: ArrayLike, *, sharp: bool = False) -> Bound:
    """2√((2V/n) log(en/V)): a bound on the mean estimation error at VC dimension V.

    It needs exact ERM, the 0-1 loss and n ≥ V ≥ 1, and also bounds E sup(R − Rₙ). With
    ``sharp`` it is √(2 log S / n), where S is `sauer_sum`, and holds for every n.

    >>> round(vc_bound(3, 1000), 4), round(vc_bound(3, 1000, sharp=True), 4)
    (0.4043, 0.1946)
    """
    log_labellings = log_sauer_bound(V, n, sharp=sharp)
    return plain((1 if sharp else 2) * np.sqrt(2 * log_labellings / as_size(n)))


def vc_pac_bound(V: ArrayLike, n: ArrayLike, delta: ArrayLike) -> Bound:
    """√((2V/n) log(en/V)) + √(2 log(1/δ)/n): a bound on the estimation error of exact ERM.

    It holds with probability 1 − δ, for the 0-1 loss, at VC dimension V, if n ≥ V ≥ 1.

    >>> round(vc_pac_bound(3, 1000, 0.05), 4)
    0.2795
    """
    V = as_counts(V, "V")
    n = as_size(n, V, "n ≥ V = {}")
    confidence = np.sqrt(-2 * np.log(as_delta(delta)) / n)
    return plain(np.sqrt(2 * V / n * np.log(np.e * n / V)) + confidence)


def vc_lower_bound(V: ArrayLike, n: ArrayLike) -> Bound:
    """√(V/n)/8: on some law, every algorithm has at least this mean estimation error.

    It needs the 0-1 loss and n ≥ V ≥ 1. The law depends on n.

    >>> vc_lower_bound(4, 100)
    0.025
    """
    V = as_counts(V, "V")
    n = as_size(n, V, "n ≥ V = {}")
    return plain(np.sqrt(V / n) / 8)
