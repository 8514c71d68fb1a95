"""A number that knows how it was computed, and how far it may be off."""

import math
from typing import Literal, Self, TypeAlias, get_args

import numpy as np

from lecturelib._numerics.error_bars import margin
from lecturelib._support.checks import Array

#: From the most exact to the least.
Method: TypeAlias = Literal["closed form", "enumeration", "quadrature", "Monte Carlo"]


class Estimate(float):
    """A float with its ``method`` and its ``error``. Arithmetic gives plain floats.

    The error is a margin that the true value is very unlikely to lie outside: zero for a
    closed form or an enumeration, the disagreement of two rules for quadrature, and at least
    three times the ``standard_error`` for Monte Carlo. Where no margin can be given, as under
    a heavy tail, both are infinite and the number is not ``reliable``.

    >>> Estimate(1 / 3, "closed form")
    0.333333 (closed form)
    >>> Estimate(0.33291, "Monte Carlo", error=0.0021)
    0.3329 ± 0.0021 (Monte Carlo)
    >>> Estimate(0.0, "quadrature", error=1e-11)
    0 (quadrature)
    >>> Estimate(5213.0, "Monte Carlo", error=np.inf)
    5.21e+03 (unreliable: it has no error bar)
    """

    method: Method
    error: float
    standard_error: float
    #: What it leaves out, such as the repeats that have no value. It is printed with it.
    note = ""

    def __new__(
        cls, value: float, method: Method, error: float = 0.0, standard_error: float = math.inf
    ) -> Self:
        estimate = super().__new__(cls, value)
        estimate.method, estimate.error = method, float(error)
        # Without a standard error of its own, a margin counts as three of them.
        known = estimate.reliable and standard_error < math.inf
        estimate.standard_error = float(standard_error if known else error / 3)
        return estimate

    def __getnewargs__(self) -> tuple[float, Method]:  # type: ignore[override]
        return float(self), self.method

    @property
    def reliable(self) -> bool:
        """Whether the ``error`` is finite."""
        return self.error < math.inf

    def round(self, decimals: int = 0) -> float:
        """The value, rounded as NumPy's numbers are."""
        return round(float(self), decimals)

    def text(self, digits: int = 6) -> str:
        """The value and its margin, or ``digits`` of the value if the margin is negligible."""
        if not self.reliable:
            return "unreliable"
        # A margin is negligible if it cannot reach the digits that would be shown without it.
        negligible = 1e-6 if self.method == "Monte Carlo" else 10.0 ** (1 - digits)
        if self.error <= max(negligible * abs(self) / 2, 1e-12 if self else 1e-8):
            return f"{self + 0.0:.{digits}g}"
        places = max(0, 1 - math.floor(math.log10(self.error)))
        return f"{self:z.{places}f} ± {self.error:.{places}f}"

    def __repr__(self) -> str:
        note = self.note and f"; {self.note}"
        if not self.reliable:
            return f"{self:.3g} (unreliable: it has no error bar{note})"
        return f"{self.text()} ({self.method}{note})"


def roughest(*methods: Method) -> Method:
    """The method of a number that is made from several."""
    return max(methods, key=get_args(Method).index)


def monte_carlo(values: Array, *, bounded: bool = False, stake: float = 0.0) -> Estimate:
    """The mean of independent draws, with the error that `margin` gives it."""
    error = margin(values, bounded=bounded, stake=stake)
    spread = values.std(ddof=1) / math.sqrt(len(values)) if error < math.inf else error
    with np.errstate(invalid="ignore"):  # infinite values of both signs
        return Estimate(values.mean(), "Monte Carlo", error, spread)
