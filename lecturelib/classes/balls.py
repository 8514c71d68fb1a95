"""Linear scores whose weights lie in a ball."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from lecturelib._numerics import ball_newton, conic
from lecturelib._numerics.one_variable import has_corner_near
from lecturelib._support.checks import Array, as_positive
from lecturelib._support.errors import ConvergenceError, require_at_most
from lecturelib.classes.hypothesis import HypothesisClass
from lecturelib.classes.linear import Linear
from lecturelib.classes.solvers import require_solvable
from lecturelib.laws import Law
from lecturelib.losses import Loss
from lecturelib.predictors import LinearFunction

WIDEST = 2000  # the side of the largest matrix that a step may factorise


@dataclass(frozen=True)
class Ball(HypothesisClass[LinearFunction]):
    """The scores x ↦ w·x with ‖w‖ ≤ ``radius``, in the ℓ₂ or the ℓ₁ ``norm``. No intercept.

    `erm` takes any convex loss that is smooth or has a `Dual`, as the built-in ones do. It
    finds one minimiser, with an error in the objective of about 10⁻⁷ of its value at w = 0, or
    less. The sample may have over 2,000 cases or over 2,000 features, but not both, and a ridge
    in the ℓ₁ ball allows at most 2,000 features. `best_in_class` takes the square loss.

    >>> import lecturelib as ll
    >>> ll.erm(Ball(1), ll.SquareLoss(), [[1, 0], [0, 1]], [3, 4])
    LinearFunction(coef=[0.6, 0.8], intercept=0)
    >>> ll.rademacher(Ball(1, norm=1), [[3, 0], [0, 4]])
    2 (enumeration)
    """

    radius: float
    norm: int = 2
    predicts_scores: ClassVar[bool] = True

    def __post_init__(self) -> None:
        as_positive(self.radius, "radius")
        if self.norm not in (1, 2):
            raise ValueError(f"norm must be 1 or 2; got {self.norm!r}.")

    def agreements(self, X: Array, signs: Array) -> Array:
        """The largest Σᵢ sᵢ w·xᵢ, which is radius·‖Σᵢ sᵢxᵢ‖ in the ℓ₂ or the sup norm."""
        if X.shape[1] > 2**22 / len(signs) and len(signs) > 1:  # keep the sums in little memory
            return np.concatenate(
                [self.agreements(X, half) for half in np.array_split(signs, 2)]
            )
        lengths = np.linalg.norm(signs @ X, 2 if self.norm == 2 else np.inf, axis=1)
        return np.asarray(self.radius * lengths)

    def steps(self, X: Array) -> int:
        """Roughly the work that one row of `agreements` takes."""
        return X.size // 10

    def fit(self, loss: Loss, X: Array, y: Array, ridge: float) -> LinearFunction:
        scalar, (n, dim) = require_solvable(loss), X.shape
        require_at_most(
            WIDEST,
            dim if ridge and self.norm == 1 else min(n, dim),
            "Each step of this fit would factorise a matrix with {} rows",
            "Use fewer features, or gradient_descent.",
        )
        if self.norm == 2 and n < dim:
            # Weight outside the span of the inputs would use up the radius and change no score.
            span, coordinates = np.linalg.qr(X.T)
            return LinearFunction(span @ self.fit(loss, coordinates.T, y, ridge).coef)
        offset, sign = scalar.argument_line(y)
        # The solvers work in the unit ball, with v = w / radius.
        g, ridge = X * (self.radius * sign)[:, None], ridge * self.radius**2
        if (dual := scalar.dual) and not dual.curvature:
            v = conic.minimise_kinked(
                offset - dual.shift, g, dual.low, dual.high, ridge, self.norm
            )
        else:
            v = ball_newton.minimise_smooth(offset, g, scalar.derivatives, ridge, self.norm)
        if not dual and has_corner_near(scalar.phi, offset + g @ v):
            raise ConvergenceError(
                f"The fit stopped on a corner of {loss!r}. In a ball, such a loss must "
                "declare its dual. Linear(intercept=False) with a ridge takes any convex loss."
            )
        if self.norm == 1:  # Clarabel only approaches the weights that are zero
            effects = np.abs(v) * np.linalg.norm(X, axis=0)
            v[(effects <= 1e-9 * effects.max()) & (np.abs(v) <= 1e-9)] = 0.0
        return LinearFunction(self.radius * v)

    def best(self, loss: Loss, P: Law) -> LinearFunction:
        if not loss.is_square:
            raise NotImplementedError(
                "The best in a ball is known for the square loss only. Use excess_risk in "
                "place of decompose, or erm on a large sample."
            )
        # R(w) is a constant plus the mean squared distance from the best of all linear scores.
        every = Linear(intercept=False)
        X, weights = every.nodes(P)
        scaled = X * np.sqrt(weights)[:, None]
        return self.fit(loss, scaled, every.best(loss, P)(scaled), 0.0)
