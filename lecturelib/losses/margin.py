"""Losses for scores: functions of the margin m = y·z, with y = ±1."""

from dataclasses import dataclass

import numpy as np
import scipy
from numpy.typing import ArrayLike

from lecturelib._numerics.one_variable import Derivatives
from lecturelib._support.checks import Array, require_signs
from lecturelib.losses.dual import Dual
from lecturelib.losses.loss import Means, ScalarLoss, aligned


def log_odds(probabilities: Array) -> Array:
    """log η/(1 − η) from both columns, which stays accurate where η rounds to 1."""
    with np.errstate(divide="ignore"):
        odds: Array = np.log(probabilities[:, 1]) - np.log(probabilities[:, 0])
    return odds


class MarginLoss(ScalarLoss):
    """A loss φ(y·z) of a label y = ±1 and a real score z. Define ``phi``.

    A score may be infinite, as the best one is where a label is certain. The square loss
    needs no margin version, because (y − z)² = (1 − yz)² when y = ±1.
    """

    accepts = ("scores",)

    def __call__(self, y: ArrayLike, prediction: ArrayLike) -> Array:
        truth, score = aligned(y, prediction, infinite=True)
        require_signs(truth)
        return self.phi(truth * score)

    def argument(self, y: Array, z: Array) -> Array:
        require_signs(y)
        margin: Array = y * z
        return margin


@dataclass(frozen=True)
class HingeLoss(MarginLoss):
    """The hinge loss max(0, 1 − yz).

    >>> HingeLoss()([1, -1], [2.0, 0.5]).tolist()
    [0.0, 1.5]
    """

    dual = Dual(-1.0, 0.0, shift=1.0)

    def phi(self, t: Array) -> Array:
        return np.asarray(np.maximum(0.0, 1 - t))

    def best_prediction(self, labels: Array, probabilities: Array) -> Array:
        require_signs(labels)
        return np.where(log_odds(probabilities) >= 0, 1.0, -1.0)


@dataclass(frozen=True)
class LogisticLoss(MarginLoss):
    """The logistic loss log(1 + exp(−yz)), in natural logarithms.

    >>> LogisticLoss()([1, 1, 1], [0.0, 1000.0, -1000.0]).round(4).tolist()
    [0.6931, 0.0, 1000.0]
    """

    is_convex = fades = True
    log_odds_share = 1.0
    kinks = (0.0,)  # seen from the scale of large scores, it is a hinge at zero

    def phi(self, t: Array) -> Array:
        values: Array = np.maximum(-t, 0.0) + np.log1p(np.exp(-np.abs(t)))
        return values

    def derivatives(self, t: Array) -> Derivatives:
        odds = np.exp(np.copysign(t, -1.0))  # at most 1, so that nothing overflows
        value, slope, total = np.log1p(odds), np.maximum(odds, t < 0), -1 - odds
        # In place, because on a long sample a new array costs more than its arithmetic.
        value -= np.minimum(t, 0.0)
        slope /= total
        total *= total
        odds /= total
        return value, slope, odds

    def pull(self, s: Array) -> Array:
        return scipy.special.expit(s)  # type: ignore[no-any-return]

    def smoothness(self, spread: Array, longest: Array) -> Array:
        return spread / 4

    def best_prediction(self, labels: Array, probabilities: Array) -> Array:
        require_signs(labels)
        return log_odds(probabilities)


@dataclass(frozen=True)
class ExponentialLoss(MarginLoss):
    """The exponential loss exp(−yz). It is infinite where that exceeds every float.

    >>> ExponentialLoss()([1, -1], [0.0, 1.0]).round(4).tolist()
    [1.0, 2.7183]
    """

    is_convex = fades = is_exponential = True
    log_odds_share = 0.5
    kinks = ()

    def phi(self, t: Array) -> Array:
        with np.errstate(over="ignore"):
            return np.exp(-t)

    def derivatives(self, t: Array) -> Derivatives:
        value = self.phi(t)
        return value, -value, value

    def pull(self, s: Array) -> Array:
        return np.exp(s)

    def smoothness(self, spread: Array, longest: Array) -> Array:
        return longest  # while the mean of exp(−t) stays below its first value, 1

    def gaussian_mean(self, mean: Array, sd: Array) -> Means:
        return self.phi(mean - sd**2 / 2), np.zeros(len(mean)), "closed form"

    def best_prediction(self, labels: Array, probabilities: Array) -> Array:
        require_signs(labels)
        return log_odds(probabilities) / 2
