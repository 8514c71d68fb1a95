"""Least squares with a penalty on the ℓ₁ norm of the weights."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from lecturelib._numerics.l1_penalty import lasso_path
from lecturelib._support.batches import by_kind
from lecturelib._support.checks import Array, as_positive, require_numbers
from lecturelib.classes.linear import Linear, LinearFits
from lecturelib.classes.scores import ScoreClass
from lecturelib.learners.learner import Learner
from lecturelib.predictors import LinearFunction


@dataclass(frozen=True)
class Lasso(Learner):
    """The learner that minimises (1/n) Σᵢ (yᵢ − w·xᵢ − c)² + strength·‖w‖₁, for strength > 0.

    The intercept c is not penalised, and is 0 if ``intercept`` is False. The features are not
    rescaled. A weight that the penalty removes is exactly zero. If several fits are equally
    good, it returns one. scikit-learn's ``Lasso`` is the same with ``alpha=strength / 2``.

    >>> Lasso(1, intercept=False)([[1, 1], [1, -1]], [2.25, 1.75])
    LinearFunction(coef=[1.5, 0], intercept=0)
    """

    strength: float
    intercept: bool = True
    stack_size = 64

    def __post_init__(self) -> None:
        if as_positive(self.strength, "strength", zero=True) == 0:
            raise ValueError("strength must be above 0. For no penalty, use Linear().")
        _ = self.span  # which checks the intercept

    def fit(self, X: Array, y: Array) -> LinearFunction:
        return Lasso.fit_together([self], X[None], y[None])[0][0]

    @classmethod
    def fit_together(cls, learners: Sequence[Self], X: Array, y: Array) -> list[LinearFits]:
        def fit(kin: list[Self]) -> list[LinearFits]:
            # The best intercept makes the fit pass through the mean of the sample.
            centre, level = (part.mean(axis=1) * kin[0].intercept for part in (X, y))
            samples = zip(X - centre[:, None], y - level[:, None], strict=True)
            strengths = [each.strength for each in kin]
            paths = np.stack([lasso_path(A, b, strengths) for A, b in samples], axis=1)
            return [LinearFits(coef, level - np.vecdot(coef, centre) + 0.0) for coef in paths]

        require_numbers(y[0])
        return by_kind(learners, lambda each: each.intercept, fit)

    @property
    def span(self) -> ScoreClass[Any]:
        return Linear(self.intercept)
