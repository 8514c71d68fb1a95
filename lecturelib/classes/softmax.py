"""Scores under the log loss: one score for each class, turned into probabilities."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy
from numpy.typing import ArrayLike

from lecturelib._numerics import multinomial
from lecturelib._numerics.design import Design, Factorisation
from lecturelib._numerics.separation import minimise_or_separate
from lecturelib._support.checks import Array
from lecturelib._support.errors import NoMinimiserError, require_at_most
from lecturelib.classes.best_score import (
    NO_METHOD,
    Span,
    best_score,
    unless_separated,
    verified,
)
from lecturelib.classes.fits import Fits
from lecturelib.laws import ClassificationLaw, KnownLaw
from lecturelib.losses import LogisticLoss
from lecturelib.predictors import Rule

MAX_WEIGHTS = 2000  # Newton's method solves a system of this size at each step
MAX_MARGINS = 3 * 10**7  # entries of the table that shows whether the classes are separable


@dataclass(frozen=True, eq=False)
class Softmax(Rule):
    """The probabilities pₖ(x) = exp hₖ(x) / Σⱼ exp hⱼ(x), as an ``(n, K)`` table.

    `erm` returns one under `LogLoss`, for the labels 0, …, K − 1 or ±1. The score hₖ is
    ``scores[k]``. Ridge acts on all the scores. With two classes the first score is zero,
    and the second is the fit under `LogisticLoss`.

    >>> import lecturelib as ll
    >>> h = ll.erm(ll.Polynomials(0), ll.LogLoss(), [0, 0, 0, 0], [0, 1, 2, 2])
    >>> h([0.0]).round(4).tolist(), h.classify([0.0]).tolist()
    ([[0.25, 0.25, 0.5]], [2])
    """

    scores: Fits[Any]
    labels: Array
    output = "probabilities"
    trusted = True

    def __repr__(self) -> str:
        return f"Softmax({', '.join(map(repr, self.scores))})"

    @property
    def dim(self) -> int:
        return self.scores.dim

    def predict(self, X: Array) -> Array:
        # The floor keeps a probability that has underflowed above zero.
        return np.asarray(np.exp(np.maximum(self.logs(X), -700.0)))

    def logs(self, X: Array) -> Array:
        return np.asarray(scipy.special.log_softmax(self.scores(X).T, axis=1))

    def lacks_a_class(self, labels: Array) -> bool:
        return bool(self.labels[-1] < labels.max())

    def classify(self, X: ArrayLike) -> Array:
        """The most probable label. Ties go to the last one."""
        return np.asarray(self.labels[::-1][self(X)[:, ::-1].argmax(axis=1)])


def fit_softmax(design: Design[Fits[Any]], y: Array, ridge: float) -> Softmax:
    """Minimise the mean log loss plus the ridge term, on the design of one sample."""
    labels, index = np.unique(y, return_inverse=True)
    if y.min() < -1 or (y % 1).any() or (y.min() == -1 and (np.abs(y) != 1).any()):
        raise ValueError(
            "To fit the log loss, y must hold the labels 0, 1, …, K − 1, or -1 and +1. "
            "np.unique(y, return_inverse=True)[1] recodes any labels in this way."
        )
    if len(labels) < 2 or labels[-1] >= len(labels):
        raise NoMinimiserError(
            "A class is missing from this sample, so the log loss keeps falling as its "
            "probability tends to 0. Number the classes from 0, and use a sample with them all."
        )
    C, size = multinomial.contrasts(len(labels)), design.features.shape[1]
    weights = size * C.shape[1]
    require_at_most(
        MAX_WEIGHTS, weights, "This fit has {} weights", "Use fewer inputs or classes."
    )
    frame = Factorisation(design, 0 * y[None]).frame(size, ridge)
    used = frame.axes[0].any(axis=0)
    axes, root = frame.axes[0][:, used], frame.root[0][:, used]
    features = axes.T @ design.features[0]
    if not ridge:  # a minimiser exists just when it does for the logistic loss of the margins
        what = "Testing this sample for separation takes {} numbers"
        require_at_most(MAX_MARGINS, weights * C.shape[1] * len(y), what, "Set ridge above 0.")
        problem = multinomial.margins(features, index, C)
        zero, logistic = problem.root[:, 0], LogisticLoss().derivatives
        if np.isnan(minimise_or_separate(problem, logistic, zero, penalised=False)).any():
            raise NoMinimiserError(
                "This sample has no empirical risk minimiser: some of its classes are "
                "separable, so the loss keeps falling as the scores grow. Set ridge above 0."
            )
    V = multinomial.minimise_log_loss(features, index, C, root)
    return Softmax(design.build(C @ V @ axes.T), labels.astype(int))


def best_softmax(span: Span[Any], P: KnownLaw) -> Softmax:
    """Minimise the true log loss, which is convex in the scores."""
    if not isinstance(P, ClassificationLaw):
        raise ValueError(
            "Under LogLoss this class predicts labels, but the law has real outputs."
        )
    C, X = multinomial.contrasts(len(P.labels)), P.sample(201, rng=0)[0]
    if tuple(P.labels) == (-1, 1):  # the log loss is the logistic loss of the log-odds
        log_odds = best_score(span, LogisticLoss(), P)
        return Softmax(span.scores(C @ span.through(log_odds(span.nodes)[None])), P.labels)
    logs = np.log(np.maximum(P.posterior(span.nodes), 1e-300)).T
    V = span.through(C.T @ (logs - logs[0]))
    guess = Softmax(span.scores(C @ V), P.labels)
    # A law without jumps or narrow features cannot agree at all these points by chance.
    smooth = P.trusted and P.inputs.gaussian
    if smooth and np.allclose(guess(X), P.posterior(X), rtol=1e-9, atol=0):
        return guess
    if P.inputs.rank > 2:
        what = f"{len(C)} classes whose log-odds are not in the class, in over 2 dimensions"
        raise NotImplementedError(NO_METHOD.format(what))

    def risks(v: Array) -> Array:
        tables = C @ v.reshape(-1, *V.shape)
        scores = [span.scores(tables[:, k]) for k in range(len(C))]

        def conditional(which: Array, X: Array) -> Array:
            logs = scipy.special.log_softmax([each.at(which, X) for each in scores], axis=0)
            return np.asarray(-(P.posterior(X).T * logs).sum(axis=0))

        return P.expectations(conditional, len(v))[0]

    v = verified(unless_separated(risks, fades=True), 0 * V.ravel())
    return Softmax(span.scores(C @ v.reshape(V.shape)), P.labels)
