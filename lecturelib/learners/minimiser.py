"""Empirical risk minimisation, as a learner."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

from numpy.typing import ArrayLike

from lecturelib._support.batches import Batch, by_kind
from lecturelib._support.checks import Array, as_positive, set_fields
from lecturelib._support.tables import name_of
from lecturelib.classes.hypothesis import HypothesisClass, erm, require_class
from lecturelib.classes.scores import ScoreClass
from lecturelib.laws import Law
from lecturelib.learners.learner import Learner
from lecturelib.losses import Loss
from lecturelib.predictors import Predictor


@dataclass(frozen=True)
class ERM(Learner):
    """The learner that minimises Rₙ(h) + ridge·‖coefficients‖² over H, as `erm` does.

    >>> import lecturelib as ll
    >>> line = ERM(ll.Polynomials(1), ll.SquareLoss())
    >>> line([0, 1, 2], [1, 3, 5])
    Polynomial(coef=[1, 2])
    """

    H: HypothesisClass[Any]
    loss: Loss
    ridge: float = 0.0

    def __post_init__(self) -> None:
        require_class(self.H, self.loss)
        set_fields(self, ridge=as_positive(self.ridge, "ridge", zero=True))

    def fit(self, X: Array, y: Array) -> Predictor:
        h: Predictor = erm(self.H, self.loss, X, y, self.ridge)
        return h

    def read(self, X: ArrayLike) -> Array:
        return self.H.read(X)

    @classmethod
    def fit_together(cls, learners: Sequence[Self], X: Array, y: Array) -> Sequence[Batch[Any]]:
        def fit(kin: list[Self]) -> Sequence[Batch[Any]]:
            H, loss = kin[0].H, kin[0].loss
            H.read(X[0])
            return H.fit_together([(each.H, each.ridge) for each in kin], loss, X, y)

        return by_kind(learners, lambda each: (type(each.H), each.loss), fit)

    @property
    def stack_size(self) -> int:
        return self.H.stack_size

    @property
    def span(self) -> ScoreClass[Any] | None:
        return span if isinstance(span := self.H.span, ScoreClass) else None

    def has_heavy_tail(self, loss: Loss, P: Law, n: int | None) -> bool:
        least_squares = loss.is_square and self.loss.is_square and not self.ridge
        if n and least_squares and self.H.is_unstable(P, n):
            return True
        # An outlying output moves the fit far only if the fitted loss weighs it heavily too.
        return P.has_heavy_tail(loss) and P.has_heavy_tail(self.loss)

    @property
    def name(self) -> str:
        return name_of(self.H) + (f", ridge {self.ridge:g}" if self.ridge else "")
