"""The log loss, whose prediction is a whole distribution."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from lecturelib._support.checks import Array, as_floats, drop_single_column, require_signs
from lecturelib._support.shortcuts import is_plain
from lecturelib.losses.loss import Loss, aligned


def is_distribution(prediction: object) -> bool:
    """Whether this is a frozen ``scipy.stats`` law, or behaves like one."""
    return hasattr(prediction, "logpdf") or hasattr(prediction, "logpmf")


@dataclass(frozen=True, eq=False)
class LogTable:
    """The ``(n, K)`` logarithms of probabilities, which do not round to 0 or to 1."""

    logs: Array

    def logpmf(self, y: Array) -> Array:
        """The entry for each label. A class beyond the last column has probability zero."""
        unseen = int(np.clip(y.max() + 1 - self.logs.shape[1], 0, 1000))
        return _pick(y, np.pad(self.logs, [(0, 0), (0, unseen)], constant_values=-np.inf))


@dataclass(frozen=True)
class LogLoss(Loss):
    """The log loss −log p(y), for a predicted law p of the output.

    The prediction is one of:

    - P(Y = +1), with y = ±1;
    - an ``(n, K)`` table of probabilities for the labels 0, …, K − 1, or for −1 and +1;
    - a frozen ``scipy.stats`` law, whose parameters may have one entry per observation.

    It is infinite for an outcome of probability zero, and can be negative for a density.

    >>> LogLoss()([1, -1], [0.5, 0.9]).round(4).tolist()
    [0.6931, 2.3026]
    """

    accepts = ("probabilities",)

    @property
    def is_log(self) -> bool:
        return is_plain(self, LogLoss)

    def __call__(self, y: ArrayLike, prediction: Any) -> Array:
        if is_distribution(prediction):
            return 0.0 - _log_density(drop_single_column(as_floats(y, "y")), prediction)
        p = drop_single_column(as_floats(prediction, "The prediction"))
        if p.min() < 0 or p.max() > 1:
            raise ValueError(
                "The log loss takes probabilities, between 0 and 1. "
                "For real scores, use LogisticLoss."
            )
        with np.errstate(divide="ignore"):
            if p.ndim == 2:
                if np.abs(p.sum(axis=1) - 1).max() > 1e-5:
                    raise ValueError("Each row of a table of probabilities must sum to 1.")
                return 0.0 - np.log(_pick(y, p))
            truth, p = aligned(y, p)
            require_signs(truth)
            return 0.0 - np.where(truth > 0, np.log(p), np.log1p(-p))

    def best_prediction(self, labels: Array, probabilities: Array) -> Array:
        if not self.is_log:  # another formula has another minimiser
            return super().best_prediction(labels, probabilities)
        return probabilities[:, 1] if len(labels) == 2 else probabilities


def _pick(y: ArrayLike, table: Array) -> Array:
    """The entry of each row of the table for its true label."""
    truth, _ = aligned(y, table[:, 0], infinite=True)
    classes = table.shape[1]
    if classes == 2 and truth.min() < 0:
        require_signs(truth)
        truth = (truth + 1) / 2
    if not np.isin(truth, np.arange(classes)).all():
        raise ValueError(
            f"A table with {classes} columns needs labels from 0 to {classes - 1}."
        )
    picked: Array = table[np.arange(len(table)), truth.astype(int)]
    return picked


def _log_density(y: Array, law: Any) -> Array:
    """log p(y), for a discrete or a continuous law."""
    discrete = hasattr(getattr(law, "dist", law), "logpmf")
    if discrete and y.min() == -1 and hasattr(law, "support") and np.min(law.support()[0]) == 0:
        raise ValueError(
            "y holds the label -1, but this law counts from 0. "
            "Predict P(Y = +1) as a number, or code y as 0 and 1."
        )
    values = np.asarray(law.logpmf(y) if discrete else law.logpdf(y))
    if np.isnan(values).any():
        raise ValueError("The predicted law has invalid parameters, such as a zero scale.")
    if values.ndim > 1:
        raise ValueError(
            f"The law gave log-densities of shape {values.shape} for y of shape {y.shape}. "
            "Its parameters need one entry per observation, of shape (n,) and not (n, 1)."
        )
    return values
