"""Bounds on the excess 0-1 risk, from the excess risk under a convex surrogate loss."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from lecturelib._support.checks import Array, as_floats
from lecturelib.laws.classification import SIGNS
from lecturelib.losses.loss import ScalarLoss
from lecturelib.theory.base import plain

MARGINS = np.r_[-1e-6, 0.0, 1e-6, -8:8:33j]  # at which a loss is examined


def conditional_risk(loss: ScalarLoss, eta: ArrayLike, score: ArrayLike) -> Any:
    """η φ(z) + (1 − η) φ(−z): the mean loss of the score z when P(Y = +1) = η.

    ``eta`` and ``score`` are numbers, or arrays that broadcast against each other.

    >>> import lecturelib as ll
    >>> conditional_risk(ll.HingeLoss(), 0.75, 1.0)
    0.5
    """
    _require_scores(loss)
    p, z = _within_unit(eta, "eta"), as_floats(score, "score", infinite=True)
    return plain(_conditional(loss, p, z))


def surrogate_minimiser(loss: ScalarLoss, eta: ArrayLike) -> Any:
    """The score that minimises `conditional_risk`, for each η. It can be infinite at 0 and 1.

    >>> import lecturelib as ll
    >>> round(surrogate_minimiser(ll.LogisticLoss(), 0.8), 4)  # log 4
    1.3863
    """
    _require_scores(loss)
    return plain(_minimiser(loss, _within_unit(eta, "eta")))


def psi(loss: ScalarLoss, t: ArrayLike) -> Any:
    """The ψ-transform, for which ψ(excess 0-1 risk) ≤ excess φ-risk, at each t in [0, 1].

    It is φ(0) minus the least conditional risk at η = (1 + t)/2. The loss is a convex
    function of the margin that falls at zero, or the square loss.

    >>> import lecturelib as ll
    >>> [round(psi(loss, 0.6), 4) for loss in (ll.HingeLoss(), ll.SquareLoss())]
    [0.6, 0.36]
    """
    _require_calibrated(loss)
    return plain(_psi(loss, _within_unit(t, "t")))


def calibration_bound(loss: ScalarLoss, excess: ArrayLike) -> Any:
    """The largest excess 0-1 risk that an excess φ-risk allows: the inverse of `psi`.

    >>> import lecturelib as ll
    >>> round(calibration_bound(ll.SquareLoss(), 0.01), 6)
    0.1
    """
    target = as_floats(excess, "excess", infinite=True)
    if (target < 0).any():
        raise ValueError(f"An excess risk is never negative; got {target.min():g}.")
    _require_calibrated(loss)
    high = np.ones(target.shape)
    for step in 0.5 ** np.arange(1, 41):
        high = np.where(_psi(loss, high - step) > target, high - step, high)
    return plain(np.where(target > 0, high, 0.0))


def _minimiser(loss: ScalarLoss, eta: Array) -> Array:
    table = np.column_stack([1 - eta.ravel(), eta.ravel()])
    return loss.best_prediction(SIGNS, table).reshape(eta.shape)


def _conditional(loss: ScalarLoss, eta: Array, z: Array) -> Array:
    # A label that never occurs costs nothing, even at an infinite score.
    negative, positive = (
        weight * np.where(weight > 0, loss.phi(loss.argument(np.asarray(label), z)), 0.0)
        for label, weight in zip(SIGNS, (1 - eta, eta), strict=True)
    )
    return np.asarray(negative + positive)


def _psi(loss: ScalarLoss, t: Array) -> Array:
    eta, at_zero = (1 + t) / 2, loss.phi(loss.argument(SIGNS, np.zeros(1))).mean()
    return np.asarray(np.maximum(at_zero - _conditional(loss, eta, _minimiser(loss, eta)), 0.0))


def _within_unit(values: ArrayLike, name: str) -> Array:
    array = as_floats(values, name)
    if ((array < 0) | (array > 1)).any():
        outside = array[(array < 0) | (array > 1)][0]
        raise ValueError(f"{name} must lie between 0 and 1; got {outside:g}.")
    return array


def _require_scores(loss: object) -> None:
    if not isinstance(loss, ScalarLoss):
        raise TypeError(
            "Expected a loss of a real score, such as HingeLoss(), LogisticLoss(), "
            f"ExponentialLoss(), SquareLoss() or your own MarginLoss; got {loss!r}."
        )


def _require_calibrated(loss: ScalarLoss) -> None:
    _require_scores(loss)
    if not loss.is_convex:
        raise ValueError(f"{loss!r} is not convex, and these formulas need a convex loss.")
    positive, negative = loss.phi(
        loss.argument(SIGNS[::-1, None], np.array([MARGINS, -MARGINS]))
    )
    if not (np.abs(positive - negative) <= 1e-8 + 1e-5 * np.abs(negative)).all():
        raise ValueError(f"{loss!r} treats the two labels differently, so it has no margin.")
    left, right = np.diff(positive[:3])
    if not (right < 0 and abs(right - left) < 1e-3 * -right):
        raise ValueError(
            f"{loss!r} is not calibrated: φ must have a negative derivative at margin 0."
        )
