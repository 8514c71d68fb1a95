"""Losses that compare a predicted label with the true one."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from lecturelib._support.checks import Array, as_positive, require_signs, set_fields
from lecturelib.losses.loss import Loss, aligned


class LabelLoss(Loss):
    """A loss whose predictions are labels. Define ``__call__``."""

    accepts = ("labels",)

    def best_prediction(self, labels: Array, probabilities: Array) -> Array:
        """The label of least expected cost. Ties go to the last one, so to +1."""
        costs = np.column_stack([self(labels, guess) for guess in labels[::-1]])
        best: Array = labels[::-1][(probabilities @ costs).argmin(axis=1)]
        return best


@dataclass(frozen=True)
class ZeroOneLoss(LabelLoss):
    """The 0-1 loss: 1 for a wrong label, else 0. Labels are ±1, or 0, …, K − 1.

    >>> ZeroOneLoss()([1, -1, 1], [1, 1, -1]).tolist()
    [0.0, 1.0, 1.0]
    """

    def __call__(self, y: ArrayLike, prediction: ArrayLike) -> Array:
        truth, guess = aligned(y, prediction)
        if (truth != np.round(truth)).any() or (guess != np.round(guess)).any():
            raise ValueError(
                "The 0-1 loss compares labels, but was given real scores. "
                "Turn a score function into labels with classifier(h)."
            )
        if min(truth.min(), guess.min()) < 0:
            # One side is coded ±1, so a 0 on the other would always count as a mistake.
            require_signs(truth)
            require_signs(guess, "The prediction")
        wrong: Array = (truth != guess) * 1.0
        return wrong


@dataclass(frozen=True, kw_only=True)
class CostLoss(LabelLoss):
    """Pay ``miss`` for predicting −1 when y = +1, and ``false_alarm`` for the reverse.

    >>> CostLoss(miss=5, false_alarm=1)([1, -1, 1], [-1, 1, 1]).tolist()
    [5.0, 1.0, 0.0]
    """

    miss: float
    false_alarm: float

    def __post_init__(self) -> None:
        set_fields(
            self,
            miss=as_positive(self.miss, "miss", zero=True),
            false_alarm=as_positive(self.false_alarm, "false_alarm", zero=True),
        )

    def __call__(self, y: ArrayLike, prediction: ArrayLike) -> Array:
        truth, guess = aligned(y, prediction)
        require_signs(truth)
        require_signs(guess, "The prediction")
        costs: Array = (truth != guess) * np.where(truth > 0, self.miss, self.false_alarm)
        return costs
