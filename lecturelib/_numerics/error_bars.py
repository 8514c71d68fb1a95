"""How far the mean of independent draws may lie from their expectation."""

import math

import numpy as np
import scipy

from lecturelib._support.checks import Array

FEWEST = 10  # with fewer draws, nothing can be said about the tail


def margin(values: Array, *, bounded: bool = False, stake: float = 0.0) -> float:
    """Three standard errors, widened for skew and for the part of the tail not yet drawn.

    It is infinite if one value carries half of the spread, or if the tail falls no faster
    than 1/t², which would make the variance infinite. ``bounded`` values, such as error
    rates, have no tail. The constants are calibrated in ``benchmarks/coverage.py``.

    If the values all agree, an event of chance 6/count may still have gone unseen. It is priced
    at ``stake``, or at their size if that is more. Without a stake or a bound, it has no price.

    >>> rng = np.random.default_rng(0)
    >>> round(margin(rng.normal(size=10_000)), 2), margin(rng.pareto(1, size=500))
    (0.03, inf)
    """
    count = len(values)
    if count < FEWEST or not np.isfinite(values).all():
        return math.inf
    ordered = np.sort(values)
    gaps = np.sort(np.abs(ordered - ordered[count // 2]))
    if gaps[-1] <= 1e-12 * np.abs(ordered).max():  # constant but for rounding
        price = stake or float(bounded)
        return 6 / count * max(price, abs(float(ordered[0]))) if price else math.inf
    unit, gaps = float(gaps[-1]), gaps / gaps[-1]
    centred = (values - values.mean()) / unit
    spread = centred @ centred
    skew = abs(centred**2 @ centred) / spread**1.5
    width = scipy.special.stdtrit(count - 1, 0.99865) + 5 * skew
    found = unit * float(width) * math.sqrt(spread / (count - 1) / count)
    if bounded:
        return found
    # Hill's estimate of γ, for a tail like t^(-1/γ), with an allowance for its own noise.
    top = math.isqrt(count)
    start = gaps[-top - 1]
    gamma = float(np.log(gaps[-top:] / start).mean()) if start > 1e-9 else 0.0
    if gaps @ gaps < 2 or gamma > 0.5 + 0.6 / math.sqrt(top):
        return math.inf
    return found + 8 * (gamma / (1 - min(gamma, 0.75))) ** 2 * unit / count
