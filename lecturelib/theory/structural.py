"""Structural risk minimisation: choose a class by its training risk plus a bound."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from lecturelib._support.checks import as_floats, as_sample
from lecturelib.classes.finite import first_least
from lecturelib.classes.hypothesis import HypothesisClass, erm
from lecturelib.learners.adapter import listed
from lecturelib.learners.selection import TIE, Selection
from lecturelib.losses import ZeroOneLoss
from lecturelib.risks import empirical_risk
from lecturelib.theory.base import Bound, as_delta
from lecturelib.theory.complexity import massart_bound
from lecturelib.theory.counting import require_classifiers
from lecturelib.theory.deviation import hoeffding_bound
from lecturelib.theory.dimension import vc_dimension
from lecturelib.theory.estimation_error import vc_bound


def structural_risk(
    classes: HypothesisClass[Any] | Sequence[HypothesisClass[Any]],
    X: ArrayLike,
    y: ArrayLike,
    *,
    delta: float = 0.05,
    penalties: ArrayLike | None = None,
) -> Selection:
    """Minimise the training 0-1 risk plus a bound on each class's deviation.

    With probability 1 − δ, every score is at least the true risk of that class's fit. Each
    of the m classes gets the share δ/m. The penalty of a finite class is `hoeffding_bound` for
    its size. For any other it is Massart's bound at its growth function, plus `hoeffding_bound`
    for one predictor. Sauer's sum replaces a growth function with no formula, as for
    rectangles. For classes of your own, give the ``penalties``.

    >>> import lecturelib as ll
    >>> X, y = ll.NoisyLabels(ll.Interval(0.3, 0.7), flip=0.1).sample(500, rng=0)
    >>> structural_risk([ll.Thresholds(), ll.Intervals()], X, y).index
    1
    """
    every, loss, n = listed(classes), ZeroOneLoss(), len(as_sample(X, y)[1])
    if penalties is None:
        share = as_delta(delta).item() / len(every)
        penalties = np.array([_penalty(H, n, share) for H in every])
    penalty = as_floats(penalties, "penalties")
    if penalty.shape != (len(every),):
        raise ValueError(f"Give one penalty for each of the {len(every)} classes.")
    fits = [erm(H, loss, X, y) for H in every]
    scores = penalty + [empirical_risk(h, loss, X, y) for h in fits]
    best, candidates = int(first_least(scores, TIE)), tuple((H, 0.0) for H in every)
    return Selection("training risk + penalty", candidates, scores, best, fits[best])


def _penalty(H: Any, n: int, delta: float) -> Bound:
    require_classifiers(H)
    if hasattr(H, "__len__"):
        return hoeffding_bound(n, delta, k=len(H))
    if H.has_growth_formula:
        return massart_bound(H.growth(n), n, sharp=True) + hoeffding_bound(n, delta)
    return vc_bound(vc_dimension(H), n, sharp=True) + hoeffding_bound(n, delta)
