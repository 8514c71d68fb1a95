"""Points and weights that stand in for the law of X under the square loss."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy

from lecturelib._numerics.random_rules import wide_gaussian
from lecturelib._support.checks import Array
from lecturelib.classes.hypothesis import best_in_class
from lecturelib.estimate import Estimate
from lecturelib.laws import KnownLaw, Law
from lecturelib.learners.learner import Learner
from lecturelib.losses import Loss, ResidualLoss, SquareLoss
from lecturelib.predictors import LinearFunction
from lecturelib.risks import bayes_predictor, bayes_risk, risk

COPIES = 8  # independent scramblings, whose disagreement measures the error of the rule
NUMBERS = 2**23  # coordinates of scattered points that are held at once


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
        shape = self.copies, -1
        each = np.vecdot(values.reshape(len(values), *shape), self.weights.reshape(shape))
        return np.asarray(each.std(axis=1, ddof=1) * np.sqrt(self.copies))


def exact_nodes(learners: Sequence[Learner], loss: Loss, P: Law) -> list[Nodes | None]:
    """For each learner whose fits lie in a class of scores, a few nodes that are exact there.

    h_H is a projection, so R(h) = R(h_H) + E (h − h_H)² within H, by Pythagoras. Nested
    classes share the nodes of the largest, except on Gaussian inputs, where the rounding errors
    of a high degree grow without bound in the tails.
    """
    if not (loss.is_square and isinstance(P, KnownLaw)):
        return [None] * len(learners)
    spans, shared = [learner.span for learner in learners], {}

    def key(H: Any) -> object:
        return H.family, H.order * P.inputs.gaussian

    for H in sorted(filter(None, spans), key=lambda H: -H.order):
        if key(H) not in shared:
            with suppress(NotImplementedError):  # where h_H is not known, any risk still is
                X, weights = H.nodes(P)
                # The nodes are exact for an affine h* too, which saves the search for h_H.
                best = bayes_predictor(loss, P)
                if not (H.order and isinstance(best, LinearFunction)):
                    best = best_in_class(H, loss, P)
                shared[key(H)] = Nodes(X, weights, best(X), risk(best, loss, P))
    return [shared.get(key(H)) if H else None for H in spans]


def scattered_points(P: KnownLaw, rng: np.random.Generator, size: int) -> tuple[Array, Array]:
    """Several scrambled copies of a Sobol rule, of up to ``size`` points each, and weights."""
    inputs, parts = P.inputs, range(len(P.inputs.weights))
    size = min(size, 2 ** max(6, int(np.log2(NUMBERS / (COPIES * len(parts) * inputs.dim)))))
    points, weights = [], []
    for _ in range(COPIES):
        U, weight = scipy.stats.qmc.Sobol(inputs.rank, seed=rng).random(size), np.ones(size)
        if inputs.gaussian:  # a fit that grows fast has most of its risk far out in the tails
            U, weight = wide_gaussian(U + 2.0**-31, 1 + 2 / inputs.rank)
        points += [inputs.place(j, U) for j in parts]
        weights += [share * weight / (weight.sum() * COPIES) for share in inputs.weights]
    return np.concatenate(points), np.concatenate(weights)


def scattered_nodes(P: KnownLaw, rng: np.random.Generator, size: int) -> Nodes:
    """`scattered_points`, which serve for predictors of any shape by measuring from h*."""
    (X, weights), loss = scattered_points(P, rng, size), SquareLoss()
    return Nodes(X, weights, bayes_predictor(loss, P)(X), bayes_risk(loss, P), COPIES)


def stake(loss: Loss, P: Law) -> float:
    """What a bad fit costs. For a real output, it is about the risk of a constant."""
    if not isinstance(loss, ResidualLoss):
        return P.stake(loss) or 1.0
    y = P.sample(256, rng=0)[1]
    return float(loss(y, np.median(y)).mean())


def resolution(loss: Loss, P: Law) -> float:
    """The risk that rounding the predictions could cause. It shows where there is no noise."""
    if not isinstance(loss, ResidualLoss):
        return 0.0
    error = 1e-13 * np.median(np.abs(P.sample(32, rng=0)[1]))
    return float(loss.phi(np.array([-error, error])).max())
