"""The sum of C(n, i) over i ≤ V, which counts labellings in Sauer's lemma and in Cover's."""

import math

import numpy as np
import scipy

from lecturelib._support.errors import require_at_most

MAX_DIGITS = 20_000
MAX_TERMS = 10**7


def log_binomial_sum(V: int, n: float) -> float:
    """The logarithm of the sum, for any n."""
    if n <= V:
        return n * math.log(2)
    require_at_most(
        MAX_TERMS,
        V,
        "This sum has over {} terms",
        "Leave out sharp=True in the bounds: at this size their two forms nearly agree.",
    )
    # Differences of log-factorials would cancel for a large n, so multiply the ratios.
    i = np.arange(1.0, V + 1)
    logs = np.cumsum(np.log((float(n) - i + 1) / i))
    return float(scipy.special.logsumexp(np.append(0.0, logs)))


def binomial_sum(V: int, n: int) -> int:
    """The sum itself, exactly."""
    if min(V, n) * math.log10(n + 1) > MAX_DIGITS:  # the sum is at most (n + 1)^V
        require_at_most(
            MAX_DIGITS,
            int(log_binomial_sum(V, n) / math.log(10)),
            "This count has about {} digits",
            "Use a logarithm, such as log_sauer_bound(V, n, sharp=True).",
        )
    total = term = 1
    for i in range(1, min(V, n) + 1):
        term = term * (n - i + 1) // i
        total += term
    return total
