"""Sauer's lemma: how many labellings a class of VC dimension V can give to n points."""

import numpy as np
from numpy.typing import ArrayLike

from lecturelib._numerics.binomials import binomial_sum, log_binomial_sum
from lecturelib._support.checks import as_count
from lecturelib.theory.conditions import Bound, as_size, plain


def sauer_sum(V: int, n: int) -> int:
    """The sum of C(n, i) over i ≤ V, exactly. It equals 2ⁿ while n ≤ V.

    A sum of more than 20,000 digits is refused: use `log_sauer_bound`.

    >>> sauer_sum(3, 10)
    176
    """
    return binomial_sum(as_count(V, "V", minimum=0), as_count(n, "n"))


def log_sauer_bound(V: int, n: ArrayLike, *, sharp: bool = False) -> Bound:
    """The logarithm of Sauer's bound (en/V)^V, which holds for n ≥ V ≥ 1.

    With ``sharp``, it is the logarithm of `sauer_sum`, which holds for every n and V. The
    bound itself soon exceeds every float, and only its logarithm enters the theory.

    >>> round(log_sauer_bound(3, 10), 3)
    6.612
    """
    if sharp:
        each = np.vectorize(log_binomial_sum, otypes=[float])
        return plain(each(as_count(V, "V", minimum=0), as_size(n)))
    V = as_count(V, "V")
    n = as_size(n, V, f"n ≥ V = {V} (with sharp=True it holds for every n)")
    return plain(V * (1 + np.log(n / V)))
