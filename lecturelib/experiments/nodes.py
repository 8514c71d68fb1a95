"""Points and weights that stand in for the law of X under the square loss."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import scipy

from lecturelib._support.checks import Array
from lecturelib.classes.hypothesis import best_in_class
from lecturelib.estimate import Estimate
from lecturelib.laws import KnownLaw, Law
from lecturelib.learners.learner import Learner
from lecturelib.losses import Loss, ResidualLoss, SquareLoss
from lecturelib.risks import bayes_predictor, bayes_risk, risk

COPIES = 8  # independent scramblings, whose disagreement measures the error of the rule


@dataclass(frozen=True, eq=False)
class Nodes:
    """R(h) = ``least`` + Σᵢ wᵢ (h(xᵢ) − ``target``ᵢ)², for the predictors h in question."""

    X: Array
    weights: Array
    target: Array
    least: Estimate
    copies: int = 1

    def error(self, values: Array) -> Array:
        """The standard error that the rule itself adds to ``values @ weights``."""
        if self.copies == 1:
            return np.zeros(len(values))
        each = (values * self.weights).reshape(len(values), self.copies, -1).sum(axis=2)
        return np.asarray(each.std(axis=1, ddof=1) * np.sqrt(self.copies))


def exact_nodes(learners: Sequence[Learner], loss: Loss, P: Law) -> list[Nodes | None]:
    """For each learner whose fits lie in a class of scores, a few nodes that are exact there.

    h_H is a projection, so R(h) = R(h_H) + E (h − h_H)² within H, by Pythagoras. Nested
    classes share the nodes of the largest.
    """
    if not (loss.is_square and isinstance(P, KnownLaw)):
        return [None] * len(learners)
    spans, shared = [learner.span for learner in learners], {}
    for H in sorted(filter(None, spans), key=lambda H: -H.order):
        if H.family not in shared:
            with suppress(NotImplementedError):  # where h_H is not known, any risk still is
                (X, weights), best = H.nodes(P), best_in_class(H, loss, P)
                shared[H.family] = Nodes(X, weights, best(X), risk(best, loss, P))
    return [shared.get(H.family) if H else None for H in spans]


def scattered_nodes(P: KnownLaw, rng: np.random.Generator) -> Nodes:
    """Scrambled Sobol points, which serve for predictors of any shape by measuring from h*."""
    inputs = P.inputs
    size = 256 if inputs.rank == 1 else 512
    U = np.array(
        [scipy.stats.qmc.Sobol(inputs.rank, seed=rng).random(size) for _ in range(COPIES)]
    )
    U = scipy.special.ndtri(U + 2.0**-31) if inputs.gaussian else U
    # The axes are the copy, the component of the mixture, the point and the coordinate.
    X = (inputs.shifts[:, None] + U[:, None] @ inputs.factors.mT).reshape(-1, inputs.dim)
    weights = np.tile(np.repeat(inputs.weights, size), COPIES) / (size * COPIES)
    loss = SquareLoss()
    return Nodes(X, weights, bayes_predictor(loss, P)(X), bayes_risk(loss, P), COPIES)


def resolution(loss: Loss, P: Law) -> float:
    """The risk that rounding the predictions could cause. It shows where there is no noise."""
    if not isinstance(loss, ResidualLoss):
        return 0.0
    error = 1e-13 * np.median(np.abs(P.sample(32, rng=0)[1]))
    return float(loss.phi(np.array([-error, error])).max())
