"""Losses made of two lines, and of a parabola between them."""

from dataclasses import dataclass

import numpy as np
import scipy

from lecturelib._numerics import quadrature
from lecturelib._numerics.one_variable import Derivatives, Function
from lecturelib._numerics.piecewise import pieces
from lecturelib._support.checks import Array


@dataclass(frozen=True)
class Dual:
    """A convex loss φ(t) = max of u·(t − shift) − curvature·u²/2 over low ≤ u ≤ high.

    Such a loss is a line of slope ``low``, then a parabola, then a line of slope ``high``.
    Declaring this form gives a loss closed-form Gaussian means, and ERM as a quadratic
    programme. The absolute loss is ``Dual(-1, 1)`` and the hinge is ``Dual(-1, 0, shift=1)``.
    """

    low: float
    high: float
    curvature: float = 0.0
    shift: float = 0.0

    @property
    def kinks(self) -> tuple[float, float]:
        """Where the pieces meet."""
        return self.shift + self.curvature * self.low, self.shift + self.curvature * self.high

    def derivatives(self, t: Array) -> Derivatives:
        """φ, φ′ and φ″. At a kink the slope is zero, and φ″ is vast."""
        return pieces(t - self.shift, self.low, self.high, self.curvature or 1e-100)

    def describes(self, phi: Function) -> bool:
        """Whether this is the function φ, and has a minimum."""
        t = np.add.outer(self.kinks, [-2.0, -0.5, 0.0, 0.5, 2.0]).ravel()
        values = self.derivatives(t)[0]
        agrees = (np.abs(phi(t) - values) <= 1e-12 + 1e-9 * np.abs(values)).all()
        return bool(agrees and self.low <= 0 <= self.high and self.low < self.high)

    def gaussian_mean(self, mean: Array, sd: Array) -> Array:
        """E φ(T) for T Gaussian with positive ``sd``, piece by piece."""
        ndtr, c, m = scipy.special.ndtr, self.curvature, mean - self.shift
        a, b = (c * self.low - m) / sd, (c * self.high - m) / sd
        pdf_a, pdf_b = (
            np.exp(-(z.clip(-40, 40) ** 2) / 2) / np.sqrt(2 * np.pi) for z in (a, b)
        )
        total: Array = self.low * ((m - c * self.low / 2) * ndtr(a) - sd * pdf_a)
        total = total + self.high * ((m - c * self.high / 2) * ndtr(-b) + sd * pdf_b)
        if not c:
            return np.asarray(total)
        mass = np.where(a > 0, ndtr(-a) - ndtr(-b), ndtr(b) - ndtr(a))
        square = (m**2 + sd**2) * mass + sd * (
            (2 * m + sd * a) * pdf_a - (2 * m + sd * b) * pdf_b
        )
        narrow = b - a < 0.5
        if narrow.any():
            # The formula above cancels when the parabola is narrow beside the Gaussian.
            t = c * ((self.high + self.low) + (self.high - self.low) * quadrature.NODES) / 2
            z = ((t - m[..., None]) / sd[..., None]).clip(-40, 40)
            direct = (t**2 * np.exp(-z * z / 2)) @ quadrature.WEIGHTS / np.sqrt(2 * np.pi)
            square = np.where(narrow, direct * c * (self.high - self.low) / (2 * sd), square)
        return np.asarray(total + square / (2 * c))
