"""From scores and named classes to the labels −1 and +1."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import cast

import numpy as np
from numpy.typing import ArrayLike

from lecturelib._numerics.regions import Region
from lecturelib._support.checks import Array, as_floats, drop_single_column, set_fields
from lecturelib.losses.loss import Loss
from lecturelib.predictors.estimators import as_rule, predictions
from lecturelib.predictors.rule import Predictor, Rule
from lecturelib.predictors.shapes import HalfSpace, LinearFunction


@dataclass(frozen=True)
class Sign(Rule):
    """The label +1 where a score function is at least 0. Made by `classifier`."""

    score: Predictor
    output = "labels"

    @property
    def dim(self) -> int | None:
        return as_rule(self.score).dim

    def predict(self, X: Array) -> Array:
        values = np.asarray(predictions(self.score, X))
        scores = as_floats(values, "The score", infinite=True) - (values.dtype == bool) / 2
        if scores.ndim != 1:
            raise ValueError("classifier(h) needs one score per input, not a table.")
        return np.asarray(np.where(scores >= 0, 1, -1))

    def check(self, loss: Loss, sample: Callable[[], tuple[Array, Array]]) -> None:
        X, y = sample()
        # A score fitted to the labels 0 and 1 is never negative, so the loss would not notice.
        loss(y, -1)
        as_rule(self.score).check_scores(lambda: X, booleans=True)

    def region(self, dim: int) -> Region | None:
        return as_rule(self.score).region(dim)

    def roots(self) -> Array | None:
        return as_rule(self.score).roots()

    def edges(self) -> Array:
        return as_rule(self.score).edges()

    @property
    def trusted(self) -> bool:
        # A smooth score may be positive on a thin region, so its roots must be known.
        return self.region(self.dim or 1) is not None or self.roots() is not None


def classifier(h: Predictor) -> Predictor:
    """Turn a score function into the classifier sign(h), with the score 0 going to +1.

    Of a function that returns booleans, True becomes +1 and False becomes −1. A `Softmax`
    gives its most probable label.

    >>> classifier(LinearFunction([2.0], intercept=-1.0))
    HalfSpace(coef=[2], intercept=-1)
    """
    rule = as_rule(h)
    if hasattr(rule, "classify"):
        return cast(Predictor, rule.classify)
    if rule.output == "probabilities":
        raise ValueError(
            "classifier(h) takes the sign of a score, and a probability is never negative. "
            "Subtract 1/2 first, or pass the model's decision_function."
        )
    if rule.output == "labels":
        return h if callable(h) else rule
    sign = HalfSpace(h.coef, h.intercept) if type(h) is LinearFunction else Sign(h)
    set_fields(sign, columns=rule.columns)
    return sign


def signed(y: ArrayLike, *, positive: object) -> Array:
    """Recode two labels of any kind: ``positive`` becomes +1 and the other −1.

    >>> signed(["ill", "well", "ill"], positive="ill").tolist()
    [1, -1, 1]
    """
    labels = drop_single_column(np.asarray(y, dtype=object))
    if labels.ndim != 1 or not len(labels):
        raise ValueError("y must be a list of labels, with at least one.")
    found = list(dict.fromkeys(labels.tolist()))
    # NaN and pandas' NA are the values that do not plainly equal themselves.
    if any(
        label is None or repr(label == label) not in ("True", "np.True_") for label in found
    ):
        raise ValueError("y has missing labels. Drop or fill in those rows.")
    if len(found) > 2:
        raise ValueError(f"y must have two labels, but has {len(found)}: {found[:5]}.")
    if positive not in found:
        raise ValueError(f"The positive label {positive!r} is not in y, which holds {found}.")
    return np.asarray(np.where(labels == positive, 1, -1))
