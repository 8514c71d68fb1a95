"""How an experiment finds the true risks of its many fits."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from lecturelib._numerics.random_rules import allowance
from lecturelib._support.batches import Batch, Listed, suited
from lecturelib._support.checks import Array, as_sample
from lecturelib._support.errors import NoMinimiserError
from lecturelib.estimate import Estimate
from lecturelib.experiments.nodes import COPIES, NUMBERS, Nodes, exact_nodes, scattered_points
from lecturelib.laws import ClassificationLaw, KnownLaw, Law
from lecturelib.laws.law import TEST_SEED, mean_loss
from lecturelib.learners.learner import Learner
from lecturelib.losses import Loss, ResidualLoss
from lecturelib.predictors import Predictor, Rule, as_rule, predictions
from lecturelib.risks import bayes_predictor, bayes_risk, checked_mean

POINTS = 2**14  # at which a fit is read, where quadrature is out of reach


class Meter:
    """Measures fits under one loss and one law. The method depends on the fit alone.

    Closed forms and quadrature are used where they exist. Elsewhere `risk` would spend millions
    of points on each fit. Here all fits share fewer points, and their errors say so.
    """

    def __init__(self, loss: Loss, P: Law) -> None:
        self.loss, self.P = loss, P

    def nodes(self, learners: Sequence[Learner]) -> list[Nodes | None]:
        """The `exact_nodes`, unless the law has a quicker formula for linear fits."""
        P = self.P
        if isinstance(P, KnownLaw) and P.dim > 2 and self.loss.is_square:
            zero = np.zeros((1, P.dim))
            if P.affine_risks(self.loss, zero, zero[:, 0]):
                return [None] * len(learners)
        return exact_nodes(learners, self.loss, P)

    def risks(self, fits: Batch[Any], nodes: Nodes | None) -> tuple[Array, Array]:
        """The risks of a batch, with NaN where there is no fit, and their errors."""
        if nodes is not None:
            distances = (fits(nodes.X) - nodes.target) ** 2 @ nodes.weights
            return nodes.least + distances, np.full(len(fits), nodes.least.error)
        if isinstance(fits, Listed):
            fits = Listed([self._unless_partial(h) for h in fits.outcomes])
        P, present = self.P, np.flatnonzero(fits.exists)
        if type(P).risk is Law.risk:
            return fits.estimates(self._on_sample)
        if isinstance(P, KnownLaw) and len(present) and self._is_scattered(P, fits[present[0]]):
            return fits.estimates(self._on_points)
        return fits.measure(self.loss, P)

    def _unless_partial(self, h: Any) -> Any:
        """A fit cannot tell that its sample lacked the last class, but the law can."""
        fit = getattr(h, "__self__", h)  # it may be the method that classifies
        if isinstance(fit, Rule) and fit.lacks_a_class(self._labels):
            return NoMinimiserError("A class is missing from this sample.")
        return h

    @cached_property
    def _labels(self) -> Array:
        P = self.P
        return P.labels if isinstance(P, ClassificationLaw) else P.sample(POINTS // 4, 0)[1]

    def _is_scattered(self, P: KnownLaw, h: Predictor) -> bool:
        if P.inputs.rank <= 2 or type(P).risk is not KnownLaw.risk:
            return False
        if not isinstance(P, ClassificationLaw) and not isinstance(self.loss, ResidualLoss):
            return False  # the law has no conditional risk under this loss
        rule = as_rule(suited(h, self.loss))
        return rule.dim in (None, P.dim) and P.shortcut(rule, self.loss) is None

    @cached_property
    def _sample(self) -> tuple[Array, Array]:
        size = min(4 * POINTS, NUMBERS // np.size(self.P.sample(1, rng=0)[0]) + 1)
        return as_sample(*self.P.sample(size, np.random.default_rng(TEST_SEED)))

    @cached_property
    def _stake(self) -> float:
        return self.P.stake(self.loss)

    def _on_sample(self, h: Predictor) -> Estimate:
        (X, y), loss = self._sample, self.loss

        def mean(rule: Rule) -> Estimate:
            return mean_loss(loss(y, predictions(rule, X)), loss, self._stake)

        return checked_mean(suited(h, loss), loss, self.P, mean)

    @cached_property
    def _points(self) -> Nodes:
        """Scattered points, whose ``target`` is the least conditional risk."""
        P, loss = self.P, self.loss
        assert isinstance(P, KnownLaw)
        X, weights = scattered_points(P, np.random.default_rng(TEST_SEED), POINTS // COPIES)
        least = P.conditional_risk(loss, X, predictions(bayes_predictor(loss, P), X))
        return Nodes(X, weights, least, bayes_risk(loss, P), COPIES)

    def _on_points(self, h: Predictor) -> Estimate:
        """R* plus the mean excess at the points, whose error shrinks with the excess itself."""
        P, loss, nodes = self.P, self.loss, self._points
        assert isinstance(P, KnownLaw)

        def mean(rule: Rule) -> Estimate:
            gaps = P.conditional_risk(loss, nodes.X, predictions(rule, nodes.X)) - nodes.target
            if not np.isfinite(gaps).all():
                return Estimate(np.inf, "Monte Carlo")
            excess, count = float(gaps @ nodes.weights), len(gaps)
            unseen = allowance(np.abs(gaps) * nodes.weights * count, excess, count, self._stake)
            error = 4 * nodes.error(gaps[None])[0] + unseen + nodes.least.error
            return Estimate(nodes.least + excess, "Monte Carlo", error)

        return checked_mean(suited(h, loss), loss, P, mean)
