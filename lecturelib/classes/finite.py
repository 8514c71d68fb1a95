"""A class given as a list."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from lecturelib._numerics import bit_tables
from lecturelib._support.batches import Listed
from lecturelib._support.checks import Array, require_signs, set_fields
from lecturelib.classes.classifiers import ClassifierClass, require_no_ridge
from lecturelib.classes.hypothesis import Search
from lecturelib.laws import Law
from lecturelib.losses import Loss
from lecturelib.predictors import Predictor, predictions, require_suitable
from lecturelib.risks import PROBES, risk


@dataclass(frozen=True, init=False, eq=False)
class FiniteClass(ClassifierClass[Predictor]):
    """The given predictors, under any loss. Ties go to the first in the list.

    Counting labellings needs predictors that return ±1.

    >>> import lecturelib as ll
    >>> H = FiniteClass(ll.Threshold(t) for t in (0.2, 0.5, 0.8))
    >>> ll.erm(H, ll.ZeroOneLoss(), [0.3, 0.6], [-1, 1])
    Threshold(0.5)
    """

    predictors: tuple[Predictor, ...]
    stack_size = 1024

    def __init__(self, predictors: Iterable[Predictor]) -> None:
        members = tuple(predictors)
        if not members or not all(map(callable, members)):
            raise ValueError(
                "A FiniteClass needs a list of one or more predictors, each a function of X."
            )
        set_fields(self, predictors=members)

    def __len__(self) -> int:
        return len(self.predictors)

    def __repr__(self) -> str:
        return f"FiniteClass({len(self)} predictors)"

    def risks(self, loss: Loss, P: Law) -> Array:
        """The true risk of each member."""
        return np.array([risk(h, loss, P) for h in self.predictors])

    def empirical_risks(self, loss: Loss, X: Array, y: Array) -> Array:
        """The k members' Rₙ, as ``(B, k)``, on samples X ``(B, n, d)`` and y ``(B, n)``."""
        inputs, outputs = X.reshape(-1, X.shape[2]), y.ravel()
        risks = np.empty((len(X), len(self)))
        for j, h in enumerate(self.predictors):
            require_suitable(h, loss).check(loss, lambda: (inputs[:PROBES], outputs[:PROBES]))
            risks[:, j] = loss(outputs, predictions(h, inputs)).reshape(y.shape).mean(axis=1)
        return risks

    def fit(self, loss: Loss, X: Array, y: Array, ridge: float) -> Predictor:
        return self._choose(loss, X[None], y[None], ridge)[0]

    @classmethod
    def fit_together(
        cls, members: Sequence[tuple[Self, float]], loss: Loss, X: Array, y: Array
    ) -> Sequence[Listed[Predictor]]:
        return [H._choose(loss, X, y, ridge) for H, ridge in members]

    def _choose(self, loss: Loss, X: Array, y: Array, ridge: float) -> Listed[Predictor]:
        require_no_ridge(self, ridge)
        chosen = first_least(self.empirical_risks(loss, X, y))
        return Listed([self.predictors[index] for index in chosen])

    def suprema(self, loss: Loss, P: Law) -> tuple[Search, bool]:
        true = self.risks(loss, P)

        def search(X: Array, y: Array) -> Array:
            deviations = true - self.empirical_risks(loss, X, y)
            return np.array([deviations.max(axis=1), -deviations.min(axis=1)])

        return search, True

    def best(self, loss: Loss, P: Law) -> Predictor:
        return self.predictors[first_least(self.risks(loss, P))]

    def table(self, X: Array) -> Array:
        bit_tables.require_listable(len(self), len(X))
        labels = np.array([predictions(h, X) for h in self.predictors])
        require_signs(labels, "The output of each predictor")
        return np.asarray(labels > 0)

    def heaviest(self, X: Array, weights: Array) -> Predictor:
        return self.predictors[int((self.table(X) @ weights).argmax())]


def first_least(risks: Array, rounding: float = 1e-14) -> Array:
    """The first index of least risk along the last axis. Rounding does not break a tie."""
    least = risks.min(axis=-1, keepdims=True)
    return np.asarray(np.isclose(risks, least, rtol=rounding, atol=0).argmax(axis=-1))
