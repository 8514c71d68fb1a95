"""The form in which the iterative solvers see empirical risk minimisation."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from lecturelib._numerics.stacks import r_factor, times
from lecturelib._support.checks import Array


@dataclass(frozen=True, eq=False)
class Problem:
    """Minimise (1/n) Σᵢ φ(tᵢ) + ‖root·v‖² over v, where tᵢ = offsetᵢ + gᵢ·v.

    The tᵢ are residuals or margins. There is one problem for each of B samples. A solver is
    given φ separately, in the form that it needs.
    """

    offset: Array  # (B, n)
    g: Array  # (B, k, n)
    root: Array  # (B, k, k)
    gram: Array | None = None  # (B, k, k): the mean of gᵢgᵢᵀ, if it is known already

    @cached_property
    def penalty(self) -> Array:
        """The matrix of the ridge term. Its value and slope are more accurate from the root."""
        return np.asarray(self.root.mT @ self.root)

    def ridge_term(self, v: Array) -> Array:
        """‖root·v‖²."""
        coefficients = times(self.root, v)
        return np.asarray(np.vecdot(coefficients, coefficients))

    def ridge_slope(self, v: Array) -> Array:
        """The gradient of the ridge term."""
        return 2 * times(self.root.mT, times(self.root, v))

    def change(self, step: Array) -> Array:
        """How far a step ``(B, k)`` moves each tᵢ."""
        return times(self.g.mT, step)

    def rebased(self, weights: Array, v: Array) -> tuple["Problem", Array, Array]:
        """The problem in coordinates that suit these weights, their axes, and v in them.

        Only the points near the boundary have any weight, and a basis that suits the whole
        sample, such as that of a high-degree polynomial, can be nearly collinear on those.
        """
        rows = self.g * np.sqrt(weights / weights.shape[1])[:, None]
        R = r_factor(np.concatenate([rows.mT, self.root], axis=1))
        axes = np.linalg.inv(R)
        return Problem(self.offset, axes.mT @ self.g, self.root @ axes), axes, times(R, v)

    def take(self, rows: Array) -> "Problem":
        """The problems that a mask selects."""
        return self if rows.all() else Problem(self.offset[rows], self.g[rows], self.root[rows])
