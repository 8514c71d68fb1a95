"""How an experiment finds the true risks of its many fits."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from lecturelib._numerics.random_rules import allowance, extremes
from lecturelib._support.batches import Batch, Listed, lacks_a_class, suited
from lecturelib._support.checks import Array, as_sample
from lecturelib._support.errors import NoMinimiserError
from lecturelib.estimate import Estimate
from lecturelib.experiments.nodes import COPIES, NUMBERS, Nodes, exact_nodes, scattered_points
from lecturelib.laws import ClassificationLaw, KnownLaw, Law
from lecturelib.laws.law import TEST_SEED, mean_loss
from lecturelib.learners.learner import Learner
from lecturelib.losses import Loss, ResidualLoss
from lecturelib.predictors import Predictor, Rule, as_rule, predictions
from lecturelib.risks import bayes_predictor, bayes_risk, checked_mean, risk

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
        if isinstance(fits, Listed):  # its members may be of different kinds
            return Listed(list(map(self._unless_partial, fits.outcomes))).estimates(self._risk)
        present = np.flatnonzero(fits.exists).tolist()
        if present and self._method(fits[present[0]]):
            return fits.estimates(self._risk)
        return fits.measure(self.loss, self.P)

    def _risk(self, h: Predictor) -> Estimate:
        method, judged = self._method(h), suited(h, self.loss)
        if method is None:
            return risk(judged, self.loss, self.P)
        return checked_mean(judged, self.loss, self.P, method)

    def _method(self, h: Predictor) -> Callable[[Rule], Estimate] | None:
        """How to take the mean loss on shared points, or None if the law has a better way."""
        P, loss = self.P, self.loss
        if type(P).risk is Law.risk:
            return self._on_sample
        if not isinstance(P, KnownLaw) or type(P).risk is not KnownLaw.risk:
            return None
        if not isinstance(P, ClassificationLaw) and not isinstance(loss, ResidualLoss):
            return None  # the law has no conditional risk under this loss
        rule = as_rule(suited(h, loss))
        if P.inputs.rank <= (2 if rule.trusted else 1) or rule.dim not in (None, P.dim):
            return None
        return self._on_points if P.shortcut(rule, loss) is None else None

    def _unless_partial(self, h: Any) -> Any:
        """A fit cannot tell that its sample lacked the last class, but the law can."""
        P = self.P
        lacks = lacks_a_class(
            h, lambda: P.labels if isinstance(P, ClassificationLaw) else self._sample[1]
        )
        return NoMinimiserError("The sample lacks a class.") if lacks else h

    @cached_property
    def _sample(self) -> tuple[Array, Array]:
        size = min(4 * POINTS, NUMBERS // np.size(self.P.sample(1, rng=0)[0]) + 1)
        return as_sample(*self.P.sample(size, np.random.default_rng(TEST_SEED)))

    @cached_property
    def _stake(self) -> float:
        return self.P.stake(self.loss)

    def _on_sample(self, h: Rule) -> Estimate:
        X, y = self._sample
        return mean_loss(self.loss(y, predictions(h, X)), self.loss, self._stake)

    @cached_property
    def _points(self) -> Nodes:
        """Scattered points, whose ``target`` is the least conditional risk."""
        P, loss = self.P, self.loss
        assert isinstance(P, KnownLaw)
        X, weights = scattered_points(P, np.random.default_rng(TEST_SEED), POINTS // COPIES)
        least = P.conditional_risk(loss, X, predictions(bayes_predictor(loss, P), X))
        return Nodes(X, weights, least, bayes_risk(loss, P), COPIES)

    def _on_points(self, h: Rule) -> Estimate:
        """R* plus the mean excess at the points, whose error shrinks with the excess itself."""
        P, nodes = self.P, self._points
        assert isinstance(P, KnownLaw)
        gaps = P.conditional_risk(self.loss, nodes.X, predictions(h, nodes.X)) - nodes.target
        if not np.isfinite(gaps).all():
            return Estimate(np.inf, "Monte Carlo")
        excess, count = float(gaps @ nodes.weights), len(gaps)
        largest = np.sort(extremes(gaps * nodes.weights * count))[-count // 64 :]
        unseen = allowance(largest, excess, count, self._stake)
        error = 4 * nodes.error(gaps[None])[0] + unseen + nodes.least.error
        return Estimate(nodes.least + excess, "Monte Carlo", error)
